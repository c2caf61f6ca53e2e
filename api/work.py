"""An annotator's own assignments and votes."""

from functools import cached_property
from typing import Any
from uuid import UUID

from django.db.models import QuerySet
from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.labeling.actions.assignments import assignment_release, assignment_skip, draft_save
from annotator.labeling.actions.handout import assignments_next
from annotator.labeling.actions.votes import vote_submit
from annotator.labeling.models import Assignment
from annotator.labeling.queries.votes import recent_votes
from annotator.labeling.queries.work import idle_reason, progress_of
from annotator.projects.compiled import compiled
from annotator.projects.models import Role
from api.base import ProjectResource, one_or_404, shared
from api.work_serializers import (
    DraftSerializer,
    HandoutSerializer,
    NextSerializer,
    OwnVoteSerializer,
    SkipSerializer,
    VoteSerializer,
)


class Next(ProjectResource):
    role = Role.ANNOTATOR

    @extend_schema(request=NextSerializer, responses=HandoutSerializer)
    def post(self, request: Request, slug: str) -> Response:
        """Your current assignment and the one to preload. Safe to repeat; each call renews the lease."""
        handout = assignments_next(user=self.user, project=self.project, **self.read(NextSerializer))
        progress = progress_of(self.user, self.project)
        reason = "" if handout.current else idle_reason(self.membership, progress)
        reply = vars(handout) | {"progress": progress, "idle_reason": reason}
        return Response(shared(HandoutSerializer).to_representation(reply))


class OwnVotes(ProjectResource):
    role = Role.ANNOTATOR
    pagination_class = None

    @extend_schema(responses=OwnVoteSerializer(many=True))
    def get(self, request: Request, slug: str) -> Response:
        """Your latest votes. Amend one by voting on its assignment again."""
        votes = recent_votes(self.user, self.project)
        return Response(OwnVoteSerializer(votes, many=True).data)


@compiled
def _own_assignment(user_id: int, uid: UUID) -> QuerySet[Assignment]:
    return Assignment.objects.filter(user=user_id, uid=uid).select_related("video", "prediction")


class OwnAssignment(ProjectResource):
    role = Role.ANNOTATOR

    @cached_property
    def assignment(self) -> Assignment:
        return one_or_404(_own_assignment(self.user.pk, self.kwargs["id"]))

    def which_project(self) -> dict[str, Any]:
        return {"project": self.assignment.project_id}


class Draft(OwnAssignment):
    @extend_schema(request=DraftSerializer, responses={204: None})
    def put(self, request: Request, id: str) -> Response:
        """Save unfinished work. It comes back with the assignment."""
        draft_save(user=self.user, assignment=self.assignment, **self.read(DraftSerializer))
        return Response(status=204)


class Votes(OwnAssignment):
    @extend_schema(request=VoteSerializer, responses=VoteSerializer)
    def post(self, request: Request, id: str) -> Response:
        """Vote, or amend your vote with a new submission id."""
        vote = vote_submit(user=self.user, assignment=self.assignment, **self.read(VoteSerializer))
        return Response(shared(VoteSerializer).to_representation(vote))


class Skip(OwnAssignment):
    @extend_schema(request=SkipSerializer, responses={204: None})
    def post(self, request: Request, id: str) -> Response:
        """Pass this video over for good."""
        assignment_skip(user=self.user, assignment=self.assignment, **self.read(SkipSerializer))
        return Response(status=204)


class Release(OwnAssignment):
    @extend_schema(request=None, responses={204: None})
    def post(self, request: Request, id: str) -> Response:
        """Give the assignment back unanswered."""
        assignment_release(user=self.user, assignment=self.assignment)
        return Response(status=204)


urlpatterns = [
    path("projects/<slug:slug>/assignments/next", Next.as_view()),
    path("projects/<slug:slug>/my-votes", OwnVotes.as_view()),
    path("assignments/<uuid:id>/draft", Draft.as_view()),
    path("assignments/<uuid:id>/votes", Votes.as_view()),
    path("assignments/<uuid:id>/skip", Skip.as_view()),
    path("assignments/<uuid:id>/release", Release.as_view()),
]
