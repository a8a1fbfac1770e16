"""Random predictions through every format and layout, and files as people save them."""

import gzip
import hashlib
import io
import json
import pickle
import subprocess
import sys
import zipfile
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from reportgen.errors import InputError
from reportgen.options import Options
from reportgen.reading import files_read, limits
from tests.reading.support import assert_close, codes_of, load, load_text, names_of, refusal, rows_of, save


def as_parts(frame: pd.DataFrame, path: Path) -> None:
    path.mkdir()
    (path / "_SUCCESS").touch()
    for number, part in enumerate((frame[:7], frame[:0], frame[7:])):
        part.to_parquet(path / f"part-{number:05}.snappy.parquet", index=False)


def as_npz(frame: pd.DataFrame, path: Path) -> None:
    np.savez_compressed(path, **{name: np.array(frame[name].tolist()) for name in frame})


WRITERS: dict[str, Callable[[pd.DataFrame, Path], object]] = {
    "p.csv": lambda frame, path: frame.to_csv(path),
    "p.tsv": lambda frame, path: frame.to_csv(path, sep="\t", index=False, encoding="utf-16"),
    "p.txt": lambda frame, path: frame.to_csv(path, sep=";", decimal=",", index=False, encoding="utf-8-sig"),
    "p.csv.gz": lambda frame, path: frame.to_csv(path, index=False),
    "p.csv.bz2": lambda frame, path: frame.to_csv(path, index=False),
    "p.zip": lambda frame, path: frame.to_csv(path, index=False),
    "p.parquet": lambda frame, path: frame.to_parquet(path),
    "parts": as_parts,
    "p.jsonl": lambda frame, path: frame.to_json(path, orient="records", lines=True),
    "records.json": lambda frame, path: frame.to_json(path, orient="records", indent=2),
    "columns.json": lambda frame, path: frame.to_json(path),
    "split.json": lambda frame, path: frame.to_json(path, orient="split"),
    "table.json": lambda frame, path: frame.to_json(path, orient="table", index=False),
    "lists.json": lambda frame, path: path.write_text(json.dumps(frame.to_dict("list") | {"seed": 1})),
    "p.xlsx": lambda frame, path: frame.to_excel(path, startrow=2, startcol=1),
    "p.npz": as_npz,
}


@pytest.mark.parametrize("file", WRITERS)
@pytest.mark.parametrize("layout", ["lone", "wide", "long", "submission", "per_class", "vector", "confidence"])
def test_round_trip(layout: str, file: str) -> None:
    random = np.random.default_rng([len(layout), *file.encode()])
    size = int(random.integers(20, 60))
    labels = np.array([["0", "1"], ["no", "yes"], ["阴性", "阳性"]][random.integers(3)])
    truth = random.permutation(np.arange(size) % 2)
    scores, others = (random.permutation(np.linspace(0.01, 0.99, size).round(4)) + 0.0001 for _ in range(2))
    ids = pd.DataFrame({"id": [f"{number:04}" for number in random.permutation(size)]})
    base, options = ids.assign(y_true=labels[truth]), {}
    long = [base.assign(model="a", y_score=scores), base.assign(model="b", y_score=others)[::-1]]
    frame = {
        "lone": base.assign(y_score=scores),
        "wide": base.assign(prob_a=scores, prob_b=others),
        "long": pd.concat(long, ignore_index=True),
        "submission": ids.assign(prediction=scores),
        "per_class": base.assign(**{f"p_{labels[1]}": scores, f"p_{labels[0]}": 1 - scores}),
        "vector": base.assign(y_pred=labels[1 * (scores > 0.5)], probs=np.column_stack([1 - scores, scores]).tolist()),
        "confidence": base.assign(y_pred=labels[1 * (scores > 0.5)], confidence=np.maximum(scores, 1 - scores)),
    }[layout]
    if layout == "submission":
        options["truth_file"] = save("truth.csv", base[::-1].to_csv(index=False))
    WRITERS[file](frame, Path(file))

    predictions = load(file, **options)
    assert predictions.classes == tuple(labels)
    for model, expected in zip(predictions.models, [scores, others][: 1 + (layout in ("wide", "long"))], strict=True):
        assert model.rows.truth.tolist() == truth.tolist()
        assert_close(model.rows.scores, expected)


CLEAN = "y_true,y_score,地区\n1,0.9,北京市\n0,0.6,上海市\n1,0.4,广州市\n0,0.125,深圳市\n"
RESAVED = {
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.rstrip(),
    "pipes": CLEAN.replace(",", "|"),
    "spaces": CLEAN.replace(",", " "),
    "padded": CLEAN.replace(",", " , "),
    "quoted": "\n".join(",".join(f'"{cell}"' for cell in line.split(",")) for line in CLEAN.split()),
    "quoted after a space": "\n".join(", ".join(f'"{cell}"' for cell in line.split(",")) for line in CLEAN.split()),
    "capitals": CLEAN.upper(),
    "decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "percent": CLEAN.replace("0.9", "90%").replace("0.125", "12.5 %"),
    "full-width": CLEAN.replace("0.9", "０．９"),
    "title": "Results, final\n\n" + CLEAN,
    "padded title": "Results,,\nBy,me,today\n,,\n" + CLEAN,
    "separator line": "sep=;\n" + CLEAN.replace(",", ";"),
    "comments": "# made today\n" + CLEAN + "# end\n",
    "commented header": "# " + CLEAN,
    "code fence": f"```csv\n{CLEAN}```\n",
    "empty rows": CLEAN.replace("\n0", "\n\n,,\n  \n0") + ",,\n\n",
    "empty column": CLEAN.replace("\n", ",\n"),
    "rows end in a separator": CLEAN.replace("市\n", "市,\n"),
    "row names without a header": "y_true\ty_score\na\t1\t0.9\nb\t0\t0.6\nc\t1\t0.4\nd\t0\t0.125\n",
    "totals": CLEAN + "Total,2.025,\n",
    "two summaries": CLEAN + "\nMean:,0.5,\nSD,0.3,\n",
    "header again": CLEAN.replace("1,0.4", "y_true,y_score,地区\n1,0.4"),
    "line end in a cell": CLEAN.replace("北京市", '"北京\n市"'),
}


@pytest.mark.parametrize("change", RESAVED)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "gbk"])
def test_a_file_saved_again_reads_the_same(change: str, encoding: str) -> None:
    Path("p.CSV").write_bytes(RESAVED[change].encode(encoding))
    (model,) = load("p.CSV").models
    assert (model.rows.truth.tolist(), model.rows_without_truth) == ([1, 0, 1, 0], 0)
    assert_close(model.rows.scores, [0.9, 0.6, 0.4, 0.125])


@pytest.mark.parametrize("rows", [2, 300])
@pytest.mark.parametrize(
    ("encoding", "labels"), [("utf-8", "èé"), ("utf-8", "✓✗"), ("utf-8", "ЁЖ"), ("gbk", "狗猫"), ("utf-16-le", "ab")]
)
def test_two_labels_on_every_line_do_not_fool_the_decoder(encoding: str, labels: str, rows: int) -> None:
    lines = (f"{labels[row % 2]},{labels[row % 3 % 2]},0.{row % 7}5\n" for row in range(2 * rows))
    Path("p.csv").write_bytes(("y_true,y_pred,age\n" + "".join(lines)).encode(encoding))
    assert set(load("p.csv").classes) == set(labels)


def test_encodings_keep_their_letters() -> None:
    text = "actual,predicted\ncafé,thé\nthé,thé\nbière,café\n"
    for encoding, given in (("utf-8", None), ("cp1252", None), ("mac_roman", "mac_roman")):
        Path("p.csv").write_bytes(text.encode(encoding))
        assert load("p.csv", encoding=given).classes == ("bière", "café", "thé")


def test_a_class_called_average_is_not_a_totals_row() -> None:
    assert len(rows_of("y_true,y_pred | good,good | poor,good | average,good")) == 3
    assert len(rows_of("y_true,y_score | average,.1 | good,.9 | average,.2", positive="good")) == 3
    assert codes_of(load_text("y_true,y_pred | 1.5,1 | 2.5,2 | Total,3")) == ["rows_skipped"]


def test_thousands_are_read_only_where_the_mark_is_clear() -> None:
    assert rows_of('y_true,y_pred | "1,234.5",1.5 | "2,000",2').truth.tolist() == [1234.5, 2000]
    assert rows_of("y_true;y_pred | 1.234,5;1,5 | 2.000;2").truth.tolist() == [1234.5, 2000]
    assert "thousands" in refusal('y_true,y_pred | "1,234",1.5 | "2,000",2', task="regression")
    assert "thousands" in refusal("y_true;y_pred | 1.234;1230,5 | 2.001;1999,5 | 987;990,5")


def test_faults_far_down_a_file_name_their_row() -> None:
    start = "y_true,y_score" + " | 1,0.5 | 0,0.25" * 200
    assert "row 402: column 'y_score' holds 'oops'" in refusal(start + " | 1,oops")
    assert "row 402: '1,0,5' has 3 cells" in refusal(start + " | 1,0,5")


def test_nested_json_and_its_nan() -> None:
    records = [{"gold": {"label": t}, "out": {"score": s}} for t, s in ((1, 0.9), (0, float("nan")), (0, 0.2))]
    file = save("p.jsonl", "\n\n".join(map(json.dumps, records)))
    (model,) = load(file, score="out.score", drop_missing=True).models
    assert (model.rows.scores.tolist(), model.rows_without_prediction) == ([0.9, 0.2], 1)


def test_json_by_id() -> None:
    truth = save("truth.json", '{"b": 0, "a": 1, "c": 1}')
    (model,) = load(save("p.json", '{"a": 0.9, "b": 0.2, "c": 0.5}'), truth_file=truth).models
    assert model.rows.truth.tolist() == [1, 0, 1]


def test_spark_vectors_and_partitions() -> None:
    for fold, (label, p) in enumerate(((1.0, 0.75), (0.0, 0.25))):
        vector = {"type": 1, "size": None, "indices": None, "values": [1 - p, p]}
        Path(f"out/fold={fold}").mkdir(parents=True)
        pq.write_table(pa.table({"label": [label], "probability": [vector]}), f"out/fold={fold}/part-0.parquet")
    predictions = load("out")
    assert (names_of(predictions), predictions.models[0].rows.scores.tolist()) == (["out"], [0.75, 0.25])
    assert predictions.models[0].rows.folds.levels == ("0", "1")


def test_float32_probabilities_stay_float32() -> None:
    np.save("scores.npy", np.random.default_rng(0).dirichlet(np.ones(5), 40).astype(np.float32))
    np.save("truth.npy", np.arange(40) % 5)
    assert load("scores.npy", truth_file="truth.npy").models[0].rows.scores.dtype == np.float32


def test_sheets() -> None:
    with pd.ExcelWriter("p.xlsx") as workbook:
        pd.DataFrame({"About": ["notes"]}).to_excel(workbook, sheet_name="read me")
        for sheet, score in (("train", 0.9), ("test", 0.6)):
            pd.DataFrame({"y_true": [1, 0], "y_score": [score, 0.1]}).to_excel(workbook, sheet_name=sheet)
    assert load("p.xlsx", sheet="test").models[0].rows.scores[0] == 0.6
    for sheet, said in ((None, "'train', 'test'. Choose one with --sheet"), ("tset", "Did you mean 'test'")):
        with pytest.raises(InputError, match=said):
            load("p.xlsx", sheet=sheet)


def test_standard_input(monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(CLEAN.encode())))
    (file,) = load("-").inputs
    assert (file.name, file.rows, file.sha256) == ("stdin", 4, hashlib.sha256(CLEAN.encode()).hexdigest())
    assert file.roles == {"truth": ["y_true"], "score": ["y_score"]}


def test_files_read_expands_globs_and_folders() -> None:
    as_parts(pd.DataFrame({"y_true": [1] * 9}), Path("parts"))
    files = [save(name, CLEAN) for name in ("m2.csv", "m10.csv", "truth.txt")]
    *found, standard_input = files_read(["m*.csv", "parts", "-"], Options(truth_file="truth.txt"))
    assert standard_input == 0
    assert [path.name for path in found] == [*files[:2], *(f"part-0000{n}.snappy.parquet" for n in range(3)), files[2]]


def object_array() -> bytes:
    buffer = io.BytesIO()
    np.save(buffer, np.array([{"a": 1}], dtype=object))
    return buffer.getvalue()


def zipped(**files: str) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return buffer.getvalue()


@pytest.mark.parametrize(
    ("content", "said"),
    [
        (b"", "empty"),
        (b"y_true,y_score\n", "no rows"),
        (pickle.dumps([1]), "pickle"),
        (object_array(), "pickle"),
        (zipped(a=CLEAN, b=CLEAN), "Unpack it"),
        (gzip.compress(CLEAN.encode())[:-12], "cannot be read"),
        (gzip.compress(b"0" * 20_000), "unpacks to more"),
        (zipped(a="0" * 20_000), "unpacks to more"),
        (b'{"y_true": 1}\n{"y_true": }\n', "line 2"),
        (b"[" * 100_000, "nested deeper"),
        (b"[" + b'{"a":' * 40 + b"1" + b"}" * 40 + b"]", "nested deeper"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_files_that_are_refused(content: bytes, said: str, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setattr(limits, "UNPACKED_BYTES", 10_000)
    Path("p.dat").write_bytes(content)
    with pytest.raises(InputError, match=rf"p\.dat.*{said}"):
        load("p.dat")


def test_files_are_read_without_importing_pandas() -> None:
    frame = pd.DataFrame({"id": ["a", "b"], "y_true": ["yes", "no"], "probs": [[0.1, 0.9], [0.8, 0.2]]})
    files = ["p.csv", "p.parquet", "p.jsonl", "p.xlsx", "p.npz"]
    for file in files:
        WRITERS[file](frame, Path(file))
    script = (
        "import sys; from reportgen.options import Options; from reportgen.reading import read;"
        f"print(len(read({files}, Options(by=('id',))).models), 'pandas' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout == "5 False\n"


def test_a_totals_row_without_a_name() -> None:
    assert len(rows_of("y_true,y_pred | 1.5,1 | 2.5,2 | 3,3.5 | 7,6.5")) == 3


def test_invisible_differences_do_not_part_a_label() -> None:
    text = "actual,predicted | green tea,green\xa0tea | \x1b[32mwater\x1b[0m,water\x00"
    assert load_text(text).classes == ("green tea", "water")
