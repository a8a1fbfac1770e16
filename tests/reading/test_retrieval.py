"""Every layout of ranked results gives the same numbers."""

import json

import numpy as np
import pandas as pd
import pytest

from reportgen.errors import InputError
from tests.reading.support import codes_of, load, load_text, names_of, refusal, save

QRELS = "1 0 a 1 | 1 0 z 1 | 1 0 b 0 | 2 0 d 1 | 3 0 e 0"
RUN = "1 Q0 b 1 3 tag | 1 Q0 a 2 2 tag | 1 Q0 c 3 1 tag | 2 Q0 d 1 9 tag | 2 Q0 a 2 8 tag | 3 Q0 e 1 1 tag"
RANKED, RELEVANT = [["b", "a", "c"], ["d", "a"], ["e"]], [["a", "z"], ["d"], []]
NDCG = [1 / np.log2(3) / (1 + 1 / np.log2(3)), 1]


def check(found):
    model = found.models[0]
    assert (found.task, model.rows_without_truth) == ("retrieval", 1)
    assert model.rows.values[:, :3] == pytest.approx(np.column_stack([NDCG, [0.25, 1], [0.5, 1]]))


@pytest.mark.parametrize("space", [" ", "\t", "   "])
def test_trec(space):
    run, qrels = (" | ".join(line.replace(" ", space) for line in own.split(" | ")) for own in (RUN, QRELS))
    check(load(save("a.txt", run), truth_file=save("judged.txt", qrels)))


def test_a_table_of_ranks_with_beirs_judgements():
    run = "Query ID;Doc ID;Rank | 1;a;2 | 2;a;2 | 1;b;1 | 1;c;3 | 2;d;1 | 3;e;1"
    qrels = "query-id\tcorpus-id\tscore | 1\ta\t1 | 1\tz\t1 | 2\td\t1 | 3\te\t0"
    check(load(save("a.csv", run), truth_file=save("test.tsv", qrels)))


def test_a_table_with_its_own_labels_and_a_document_that_was_not_returned():
    check(load_text("qid,label,score | 1,0,3 | 1,1,2 | 1,0,1 | 1,1, | 2,1,9 | 2,0,8 | 3,0,1"))


@pytest.mark.parametrize("form", ["frame", "csv", "jsonl", "parquet", "separated"])
def test_lists(form):
    frame = pd.DataFrame({"question": ["why a", "why b", "why c"], "retrieved_ids": RANKED, "relevant_ids": RELEVANT})
    frame.to_csv("a.csv"), frame.to_parquet("a.parquet")
    frame.map(lambda cell: cell if isinstance(cell, str) else ";".join(cell)).to_csv("a.separated", index=False)
    save("a.jsonl", "\n".join(map(json.dumps, frame.to_dict("records"))))
    check(load(frame if form == "frame" else f"a.{form}"))


def test_a_document_that_comes_again_in_a_list_counts_once():
    frame = pd.DataFrame({"ranked": [[7, 7, 8], [1, 2, 3]], "relevant": [[7, 8], [9]]})
    assert load(frame).models[0].rows.values[:, 1] == pytest.approx([(1 + 2 / 3) / 2, 0])


def test_each_model_is_judged_against_what_any_of_them_found():
    text = "model,qid,doc_id,label,score | a,1,x,1,3 | a,1,y,1,2 | a,1,z,0,1 | b,1,x,1,5 | b,1,w,0,4 | a,2,x,1,1"
    found = load_text(text, metric="recall_at_k")
    assert [model.rows.predicted.tolist() for model in found.models] == [[1, 1], [0.5, 0]]
    assert "queries_unanswered" in codes_of(found)
    assert "--id" in refusal(text.replace("doc_id", "thing"))
    assert names_of(load_text(text.replace("doc_id", "thing"), id="thing")) == ["a", "b"]


def test_a_query_id_alone_does_not_make_it_retrieval():
    ranked = "qid,label,score | 1,0,0.3 | 1,1,0.2 | 2,1,0.9 | 2,0,0.8"
    assert load_text(ranked, task="binary").task == load_text(ranked, group="qid").task == "binary"
    assert load_text("qid,label,score | 1,0,0.3 | 2,1,0.2 | 3,1,0.9").task == "binary"
    assert load_text("model,qid,label,score | a,1,0,0.3 | a,2,1,0.6 | b,1,0,0.2 | b,2,1,0.9").task == "binary"


def test_columns_that_describe_the_query():
    text = "qid,user_id,kind,label,score | 1,u,x,0,3 | 1,u,x,1,2 | 2,u,y,1,9 | 2,u,y,0,8 | 3,v,x,1,1"
    rows = load_text(text, by="kind").models[0].rows
    assert (rows.by["kind"].codes.tolist(), rows.groups.tolist()) == ([0, 1, 0], [0, 0, 1])
    assert "row 3" in refusal(text.replace("1,u,x,1", "1,u,y,1"), by="kind")


@pytest.mark.parametrize(
    ("run", "qrels", "says"),
    [
        (RUN, None, "--truth-file"),
        (RUN, "1 0 doc-a 1 | 2 0 doc-d 1", "written alike"),
        (f"{RUN} | {RUN}", QRELS, "come before"),
        (RUN, f"{QRELS} | 1 0 a 2", "two ways"),
    ],
)
def test_refusals(run, qrels, says):
    with pytest.raises(InputError, match=says):
        load(save("a.run", run), truth_file=qrels and save("a.qrels", qrels))
