"""Django's sessions and accounts, with the two queries that open every request compiled."""

from datetime import datetime

from django.contrib.auth.backends import ModelBackend
from django.contrib.sessions.backends import db
from django.contrib.sessions.models import Session
from django.db.models import QuerySet
from django.utils.timezone import now

from annotator.projects.compiled import compiled
from annotator.projects.models import User


class SessionStore(db.SessionStore):
    def load(self) -> dict:
        found = _session_data(self.session_key, now()) if self.session_key else []
        return self.decode(found[0]) if found else super().load()


class Accounts(ModelBackend):
    def get_user(self, user_id: int) -> User | None:
        return next(iter(_active_user(user_id)), None)


@compiled
def _session_data(key: str, at: datetime) -> QuerySet[Session, str]:
    return Session.objects.filter(session_key=key, expire_date__gt=at).values_list("session_data", flat=True)


@compiled
def _active_user(user_id: int) -> QuerySet[User]:
    return User.objects.filter(pk=user_id, is_active=True)
