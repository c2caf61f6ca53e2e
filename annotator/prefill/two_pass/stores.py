"""The two-pass predictor on a project's settings, with its spending and replies in the database."""

from __future__ import annotations

from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING

from django.db import transaction
from django.db.models import F
from django.db.models.functions import Greatest

from annotator.footage.models import Video
from annotator.predictors import registry
from annotator.predictors.two_pass.errors import CapReached
from annotator.predictors.two_pass.messages import Reply
from annotator.prefill import config
from annotator.prefill.models import Batch, Setup, StoredReply

if TYPE_CHECKING:
    from annotator.predictors.two_pass.predictor import TwoPassPredictor

# Sums of many small amounts are not exact.
ROUNDING = 1e-9


@dataclass(frozen=True)
class ProjectBudget:
    """One cap over all of a project's batches. Each batch also keeps its own total."""

    project_id: int
    batch_id: int | None = None

    @transaction.atomic
    def reserve(self, amount: float) -> float:
        setup = Setup.objects.select_for_update().get_or_create(project_id=self.project_id)[0]
        if setup.spent + amount > setup.cap + ROUNDING:
            raise CapReached(setup.spent, setup.cap)
        self._add(amount)
        return amount

    @transaction.atomic
    def settle(self, ticket: float, cost: float) -> None:
        self._add(cost - ticket)

    def _add(self, amount: float) -> None:
        spent = Greatest(F("spent") + amount, 0.0)
        Setup.objects.filter(pk=self.project_id).update(spent=spent)
        if self.batch_id:
            Batch.objects.filter(pk=self.batch_id).update(spent=spent)


@dataclass(frozen=True)
class ProjectReplies:
    project_id: int

    def get(self, key: str) -> Reply | None:
        stored = StoredReply.objects.filter(project=self.project_id, key=key).first()
        return Reply(**stored.reply) if stored else None

    def put(self, key: str, reply: Reply) -> None:
        StoredReply.objects.update_or_create(project_id=self.project_id, key=key, defaults={"reply": asdict(reply)})


def two_pass_for(video: Video, setup: Setup, batch_id: int | None = None) -> TwoPassPredictor:
    return registry.build_two_pass(
        setup.settings,
        setup.consent,
        budget=ProjectBudget(setup.pk, batch_id),
        replies=ProjectReplies(setup.pk),
        detector_name=config.detector_name(),
        masks=video.masks,
    )
