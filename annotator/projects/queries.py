from django.db.models import QuerySet
from django.utils import timezone
from markdown_it import MarkdownIt

from annotator.errors import CrashmarkError
from annotator.projects.compiled import compiled
from annotator.projects.models import ApiToken, Link, Membership, Project, User
from annotator.projects.secrets import secret_hash


def project_named(name: str) -> Project:
    project = find_project(name)
    if project is None:
        names = ", ".join(f"“{other}”" for other in Project.objects.order_by("name")) or "none yet"
        raise CrashmarkError(f"There is no project called “{name}”. Projects: {names}.")
    return project


def find_project(name: str) -> Project | None:
    return Project.objects.filter(name__iexact=name.strip()).first() or Project.objects.filter(slug=name).first()


def memberships_of(user: User | int) -> QuerySet[Membership]:
    return Membership.objects.filter(user=user).select_related("project").order_by("project__name")


def worker_ids(project: Project) -> set[int]:
    """The members who take assignments."""
    return set(_workers(project.pk))


@compiled
def _workers(project_id: int) -> QuerySet[Membership, int]:
    return Membership.objects.filter(project=project_id, takes_assignments=True).values_list("user_id", flat=True)


def find_account(name: str) -> User | None:
    """In any letter case."""
    name = User.normalize_username(name.strip())
    if user := User.objects.filter(username=name).first() or User.objects.filter(username__iexact=name).first():
        return user
    # SQLite knows the cases of ASCII letters only.
    return None if name.isascii() else next((u for u in User.objects.all() if u.username.lower() == name.lower()), None)


def has_accounts() -> bool:
    return User.objects.filter(is_superuser=True).exists()


def usable_links() -> QuerySet[Link]:
    return Link.objects.filter(expires_at__gt=timezone.now()).select_related("project", "account", "created_by")


def find_link(secret: str) -> Link | None:
    return usable_links().filter(secret_hash=secret_hash(secret)).first()


def find_token(secret: str) -> ApiToken | None:
    return next(iter(_token(secret_hash(secret))), None)


@compiled
def _token(hashed: str) -> QuerySet[ApiToken]:
    return ApiToken.objects.select_related("user").filter(secret_hash=hashed, user__is_active=True)


def imported_accounts(project: Project) -> QuerySet[User]:
    """Names that came with imported votes, and that an invitation can hand to their owner."""
    return User.objects.filter(imported_into=project, is_active=False).order_by("username")


def guideline_html(project: Project) -> str:
    # The js-default preset escapes HTML. Images are off because they would make annotators' browsers call out.
    return MarkdownIt("js-default").disable("image").render(project.guideline)


def lock_project(project_id: int) -> Project:
    """Makes the project's other writers wait for this transaction, and returns its settings as they now are."""
    for project in _locked(project_id):
        return project
    raise Project.DoesNotExist


@compiled
def _locked(project_id: int) -> QuerySet[Project]:
    return Project.objects.select_for_update(no_key=True).filter(pk=project_id)
