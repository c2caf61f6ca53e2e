import io

import pytest
from click.testing import CliRunner
from django.core.files.uploadedfile import SimpleUploadedFile

from annotator.commands import export as export_command
from annotator.commands import import_ as import_command
from annotator.errors import CrashmarkError
from annotator.exchange.prediction_file import read_predictions
from annotator.prefill.models import Prediction
from annotator.projects.actions.projects import project_update
from tests.exchange.support import export, exported_rows, load, problems, rows_of
from tests.prefill.support import events, predict

HEADER = "path,accident_time,center_x,center_y,type,confidence"


@pytest.fixture
def videos(team):
    return [team.add_video(path) for path in ("north/a.mp4", "b.mp4", "c.mp4")]


def test_an_import_ranks_snaps_to_frames_and_repeats_without_effect(team, videos):
    lines = (HEADER, "a.mp4,1.01,,,,0.2", "a.mp4,2.02,0.3,0.4,T-Bone,0.9", "b.mp4,,,,,")
    assert str(load(team, "predictions", *lines)) == (
        '2 predictions by "imported" added, 0 already there. It has no row for 1 video.'
    )
    first, second = (video.predictions.get() for video in videos[:2])
    assert first.crash and first.candidates == [
        {"frame": 50, "time_us": 2_000_000, "x": 0.3, "y": 0.4, "type": "t-bone", "confidence": 0.9},
        {"frame": 25, "time_us": 1_000_000, "x": None, "y": None, "type": None, "confidence": 0.2},
    ]
    assert (second.crash, second.candidates) == (False, [])
    assert load(team, "predictions", *lines).changed == 0
    assert len(events(team, "prediction.added", "predictions.imported")) == 3
    assert load(team, "predictions", HEADER, "b.mp4,3,,,,").changed == 1 and videos[1].predictions.count() == 2


def test_a_prediction_with_only_a_time_can_be_worked_from(team, videos):
    project_update(actor=team.owner, project=team.project, blind_share=0)
    load(team, "predictions", "path,accident_time", "b.mp4,0.8")
    assert team.vote(team.annotators[0]).changed == ["point", "type"]


def test_one_bad_row_imports_nothing(team, videos):
    found = problems(
        team, "predictions", HEADER, "a.mp4,1,,,,", "b.mp4,99,,,,", "c.mp4,,0.5,0.5,,", "d.mp4,1,,,,", "a.mp4,2,,,,"
    )
    assert [(problem.row, problem.column) for problem in found] == [
        (3, "accident_time"),
        (4, "accident_time"),
        (5, "path"),
        (6, "path"),
    ]
    too_many = [f"a.mp4,1,{rank}%,0,,{rank}%" for rank in range(101)]
    assert "more than 100 rows" in problems(team, "predictions", HEADER, *too_many)[0].message
    with pytest.raises(CrashmarkError, match="no predictions"):
        load(team, "predictions", HEADER)
    assert not Prediction.objects.exists()


@pytest.mark.parametrize("ranks", [("", ""), (1, 1)])
def test_each_model_ranks_its_own_rows(team, videos, ranks):
    others = [f"a.mp4,3,{rank},Third,{rank}%,0" for rank in range(100)]
    lines = (f"a.mp4,1,{ranks[0]},First,,", f"a.mp4,2,{ranks[1]},Second,,", *others)
    assert load(team, "predictions", "path,accident_time,rank,model,center_x,center_y", *lines).changed == 3
    assert dict(videos[0].predictions.values_list("model", "candidates__0__frame")) == {
        "First": 25,
        "Second": 50,
        "Third": 75,
    }


def test_an_export_reads_back_as_it_was(team, videos):
    first, second, _ = videos
    predict(first, "motion", 1)
    predict(first, "motion", 10, 60, confidence=0.123456)
    predict(first, "=ours", 10, type=None)
    for model in ("motion", "physics"):
        predict(second, model, crash=False)

    def listed(everything):
        rows = exported_rows(team, "predictions", everything)
        return [(row["path"], row["model"], row["rank"], row["accident_time"]) for row in rows]

    assert listed(False) == [("b.mp4", "physics", "1", ""), ("north/a.mp4", "'=ours", "1", "0.4")]
    assert listed(True)[3:] == [("north/a.mp4", "motion", "2", "0.4"), ("north/a.mp4", "motion", "3", "2.4")]
    data, summary = export(team, "predictions", everything=True)
    assert summary.withheld == {"without a prediction": 1}
    assert read_predictions(io.BytesIO(data))["north/a.mp4"][0].type is None
    assert load(team, "predictions", data.decode()).changed == 0
    Prediction.objects.all().delete()
    assert load(team, "predictions", data.decode()).changed == 4
    assert export(team, "predictions", everything=True)[0] == data


@pytest.mark.parametrize("model", ["hybrid-mamba v1", "calibrated fusion"])
def test_another_projects_learned_models_do_not_pass_for_this_ones(team, videos, model):
    predict(videos[0], model, 10)
    own = export(team, "predictions", everything=True)[0].decode()
    assert load(team, "predictions", own).changed == 0

    lines = ("path,accident_time,model", f"a.mp4,2,{model}")
    assert f'by "imported {model}" added' in str(load(team, "predictions", *lines))
    assert load(team, "predictions", *lines).changed == 0
    stored = videos[0].predictions.values_list("model", "candidates__0__frame")
    assert dict(stored) == {model: 10, f"imported {model}": 50}
    assert load(team, "predictions", export(team, "predictions", everything=True)[0].decode()).changed == 0
    with pytest.raises(CrashmarkError, match="Rename one of them"):
        load(team, "predictions", *lines, f"a.mp4,1,Imported {model}")


def test_the_model_is_named_through_the_page_the_api_and_the_command(team, videos, tmp_path):
    client, data = team.client(team.supervisor), b"path,accident_time\nb.mp4,1\n"
    for name in ("", "Our  model"):
        client.post("/p/test/models/import", {"file": SimpleUploadedFile("v1.csv", data), "model": name})
    client.post("/p/test/exchange", {"file": SimpleUploadedFile("v2.csv", data), "kind": "predictions"})
    for name in ("org/v3", "ORG/V3"):
        client.post(f"/api/projects/test/predictions?model={name}", data, "text/csv")
    (tmp_path / "v4.csv").write_bytes(data)
    CliRunner().invoke(import_command.command, ["predictions", str(tmp_path / "v4.csv"), "--project", "Test"])

    output = tmp_path / "out.csv"
    CliRunner().invoke(export_command.command, ["predictions", "--project", "Test", "--all", "-o", str(output)])
    assert [row["model"] for row in rows_of(output.read_bytes())] == ["Our model", "org/v3", "v1", "v2", "v4"]
    one = b"".join(client.get("/api/projects/test/predictions?model=v2").streaming_content)
    assert [row["model"] for row in rows_of(one)] == ["v2"]
