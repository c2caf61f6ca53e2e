"""The one gate in front of every resource. What a person may not know of is a 404."""

import math
from functools import cache, cached_property
from typing import Any, TypeVar, cast
from uuid import UUID

from django.db.models import QuerySet
from django.http import Http404
from rest_framework import serializers
from rest_framework.generics import GenericAPIView
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.footage.models import Video
from annotator.projects.compiled import compiled
from annotator.projects.models import Membership, Project, Role, User
from annotator.projects.permissions import check_role
from annotator.projects.queries import memberships_of

T = TypeVar("T")


def one_or_404(found: list[T]) -> T:
    if not found:
        raise Http404
    return found[0]


@compiled
def _memberships(user_id: int, project: int | str, *, column: str) -> QuerySet[Membership]:
    return memberships_of(user_id).filter(**{column: project})


@compiled
def _videos(uid: UUID) -> QuerySet[Video]:
    return Video.objects.filter(uid=uid)


@cache
def shared(serializer: type[serializers.Serializer], *, partial: bool = False) -> serializers.Serializer:
    """One for all requests, since building its fields takes longer than using them. It has no context."""
    return serializer(partial=partial)


class Resource(GenericAPIView):
    @property
    def user(self) -> User:
        return cast(User, self.request.user)

    def read(self, serializer: type[serializers.Serializer], data: Any = None, partial: bool = False) -> dict[str, Any]:
        """The validated body, or `data`."""
        given = self.request.data if data is None else data
        if given is None:
            raise serializers.ValidationError({"non_field_errors": ["No data provided"]})
        return shared(serializer, partial=partial).run_validation(given)

    def page_of(self, rows: Any) -> Response:
        return self.get_paginated_response(self.get_serializer(self.paginate_queryset(rows), many=True).data)


class ProjectResource(Resource):
    """For URLs with a project's `slug`. Members below `role` are refused."""

    role = Role.SUPERVISOR
    membership: Membership

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        super().initial(request, *args, **kwargs)
        [(column, value)] = self.which_project().items()
        self.membership = one_or_404(_memberships(self.user.pk, value, column=column))
        check_role(self.membership, self.role)

    def which_project(self) -> dict[str, Any]:
        return {"project__slug": self.kwargs["slug"]}

    @property
    def project(self) -> Project:
        return self.membership.project


class VideoResource(ProjectResource):
    """For URLs with a video's `id`."""

    @cached_property
    def video(self) -> Video:
        return one_or_404(_videos(self.kwargs["id"]))

    def which_project(self) -> dict[str, Any]:
        return {"project": self.video.project_id}

    @property
    def ready_video(self) -> Video:
        if self.video.state != Video.State.READY:
            raise Http404("This video is not ready.")
        return self.video


class FiniteFloat(serializers.FloatField):
    """A FloatField lets the text "nan" past its limits."""

    def to_internal_value(self, data: Any) -> float:
        value = super().to_internal_value(data)
        if not math.isfinite(value):
            self.fail("invalid")
        return value


class ModelSerializer(serializers.ModelSerializer):
    serializer_field_mapping = {
        kind: FiniteFloat if field is serializers.FloatField else field
        for kind, field in serializers.ModelSerializer.serializer_field_mapping.items()
    }
