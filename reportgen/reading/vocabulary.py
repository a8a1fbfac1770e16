"""The table of names: every word that the reader knows, and what a column's name suggests."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache


def _set(text: str) -> frozenset[str]:
    return frozenset(text.split())


# Roles that take a whole name, written without case or punctuation.
WHOLE_NAMES = {
    "id": _set(
        "id ids rowid rowids row rowindex guid uid uuid sampleid instanceid exampleid caseid 编号 样本编号 样本id"
    ),
    "counter": _set("index idx rownames inst unnamed0 indexlevel0 序号"),
    "file": _set("file filename filepath fname path image img imagename imagepath imgpath 文件名 图像路径 图片路径"),
    "fold": _set(
        "fold folds kfold cvfold foldid foldno foldidx foldindex foldnum foldnumber resample id2 折 折数 折号"
    ),
    "repeat": _set("repeat repeats rep repetition repeatid repeatno repeatnr seed bootstrap 重复 重复次数"),
    "round": _set("run runid round iteration iter trial 轮次"),
    "split": _set(
        "split set subset partition phase stage splitname datasplit settype datatype traintest type mode "
        "sample source istrain train intrain istest 划分 数据划分"
    ),
    "count": _set("count counts cnt countstar count1 freq frequency n nrows numrows tally 频数 计数"),
    "dataset": _set("dataset datasets datasetname datasetid 数据集"),
    "model": _set(
        "model models modelname modelid classifier classifiername algorithm algo method learner learnerid estimator "
        "wflowid config 模型 模型名称 算法 方法"
    ),
    "metric": _set("metric metrics metricname measure 指标"),
}

# Words that give a role wherever they stand in a name.
TRUTH = _set(
    "true truth actual actuals gold observed obs gt groundtruth real reference expected measured experimental ytest "
    "真实 实际 真值 标注 观测 实测 真實 實際"
)
TARGET = _set("label labels target targets y class outcome response answer 标签 类别 目标 標籤 類別")
PRED = _set(
    "pred preds predict predicts predicted prediction predictions hat forecast fitted oof scored prediccion 预测 預測"
)
LOG_PROBABILITY = _set("logprob")
PROBABILITY = LOG_PROBABILITY | _set(
    "prob probs proba probas probability probabilities posterior probabilidad 概率 機率"
)
MARGIN = _set("logit logits rawprediction")
CONFIDENCE = _set("confidence conf confidences 置信度")
# Features are often called so too, as in `credit_score`.
VAGUE_SCORE = _set("score scores p decision margin 得分 分数 评分 决策") | CONFIDENCE
VAGUE_PRED = _set("estimate estimated output outputs top 输出")

CODES = _set("id ids idx index 编号")

# Words that add nothing to a role, and words that cancel it.
FILLER = CODES | _set(
    "value values val valid test ground name names category classes of for is function max final "
    "positive pos model binary bin int num str encoded 值 结果 名称 类 分类 的 是否 模型"
)
# These cancel it unless they are the thing predicted, as in `actual_weight, predicted_weight`.
MEASURES = _set("loss time rank count weight match 时间")
VETO = MEASURES | _set(
    "correct incorrect error err resid residual residuals diff lower upper std sd se var variance date weights "
    "entropy uncertainty threshold 正确 误差 残差"
)
# What a model gives beside its prediction: an interval, its next guess, or how it fared.
SIDELINES = _set("low lo high hi min ci pi bound q quantile interval width second runner up ok hit accuracy")

# Whole names that are as often a feature's, as a payment's method or a plant's seed.
EVERYDAY = _set("method config 方法 seed rep")
PEOPLE = _set(
    "patient pat mrn subject subj usubj participant person user customer client member speaker "
    "患者 病人 受试者 用户 客户"
)
# What several rows can be about. Only with `id` or the like: a `passage` is the text itself.
SHARED = _set(
    "passage paragraph context article story document doc conversation dialog dialogue thread session cluster "
    "video slide household family 段落 文章 会话"
)
# In a long table of several regression targets, the column that says which.
VARIABLES = _set(
    "target targetname variable var output outcome response endpoint property quantity task trait 目标 变量"
)

TIME = _set("date ds time timestamp datetime dt ts day week month period at 日期 时间 月份")
# Dates that are a fact about the row's subject, and not when it happened.
OTHER_DATES = _set("birth born dob expiry expiration expires due end start first last signup registration hire cutoff")
CUTOFFS = _set("cutoff cutoffdate origin forecastorigin forecastdate")
SERIES = _set("uniqueid series seriesid seriesname itemid timeseriesid tsid")

SPLITS = {
    "train": _set("train training trainset trainval analysis insample 训练 训练集"),
    "validation": _set("val valid validation validate dev development eval evaluation oof 验证 验证集"),
    "test": _set("test testing testset holdout heldout assessment outofsample oob 测试 测试集"),
}
# Graded items. A tick is a grade only where it holds right or wrong; as a number, `acc` is a finished score.
GRADES = _set("correct correctness passed grade graded resolved solved judge 正确 通过 得分")
TICKS = _set("pass success succeeded right win won ok acc accuracy em exact match")
KINDS_OF_GRADE = _set(
    "acc accuracy norm em exact match f1 bleu rouge rougel bertscore faithfulness relevance relevancy coherence "
    "fluency helpfulness groundedness toxicity hallucination precision recall"
)
LOWER_IS_BETTER = _set("toxicity toxic hallucination hallucinated error errors loss cost latency perplexity wer cer")
ITEMS = _set("question item task prompt problem doc example test case instance sample conversation 题 题目 问题")
TRIES = _set("epoch sample sampleidx sampleindex attempt try generation rollout completionid rater annotator judge")
BENCHMARKS = _set("benchmark benchmarkname task taskname suite eval evalname")
# Retrieval.
QUERY_IDS = _set("qid queryid 查询id")
QUERIES = QUERY_IDS | _set("query queries topic topicid question questionid user userid 查询")
DOCUMENTS = _set(
    "docid doc docno document documentid corpusid pid passageid chunkid item itemid productid movieid url did"
)
RELEVANCE = _set("relevance relevant rel qrel judgement judgment rating grade gain clicked click 相关性")
RANKED = _set("retrieved ranked ranking recommended recommendations recs results candidates hits")
SUMMARIES = _set(
    "total totals grandtotal subtotal sum mean average avg median std sd stdev overall rank avgrank meanrank "
    "averagerank 合计 总计 平均 平均值 均值 标准差 平均序值"
)
METRICS = _set(
    "accuracy acc auc auroc f1 precision recall mcc kappa error rmse mse mae mape r2 loss logloss brier "
    "准确率 精度 错误率 查准率 查全率 召回率"
)

SCORE = PROBABILITY | MARGIN | VAGUE_SCORE
PREDICTIVE = PRED | VAGUE_PRED | SCORE
KNOWN = TRUTH | TARGET | PREDICTIVE | FILLER

_CHINESE = "|".join(sorted((word for word in KNOWN | VETO if not word.isascii()), key=lambda word: (-len(word), word)))
_WORD = re.compile(rf"raw ?prediction|[a-z]+|[0-9]+|{_CHINESE}|(?:(?!{_CHINESE})[^\W_a-z0-9])+")
SCORE_OF_CLASS = re.compile(r"(?s)([^\[]+)\[(.*)\]")
"""As `score[fraud]`. What stands in the brackets is a class, even if it is called `true` or `error`."""
_ROLE_OF_WHOLE_NAME = {name: role for role, names in WHOLE_NAMES.items() for name in names}


def squash(name: str) -> str:
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", name).casefold())


def split_words(name: str) -> tuple[str, ...]:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", unicodedata.normalize("NFKC", name)).casefold()
    spaced = re.sub(r"(?<![a-z])log[-_ .]?prob(?:a|abilit(?:y|ies))?s?(?![a-z])", " logprob ", spaced)
    words = _WORD.findall(re.sub(r"top[-_ ]?1(?!\d)", "top ", spaced))
    return tuple(part for word in words for part in _unglued(word.replace(" ", "")))


def _unglued(word: str) -> tuple[str, ...]:
    """Two known words, of `ypred` or `actualclass`."""
    halves = ((word[:cut], word[cut:]) for cut in range(1, min(len(word) - 2, 12)) if cut > 3 or word[:cut] == "y")
    return next((pair for pair in halves if word not in KNOWN and KNOWN.issuperset(pair)), (word,))


@dataclass(frozen=True)
class Name:
    role: str | None
    """A key of `WHOLE_NAMES`; truth; target, which may be the truth; pred; score; key, a name that ends in id; or
    aside, for what is derived from predictions."""
    words: tuple[str, ...]

    @property
    def qualifier(self) -> str:
        """What is left beside the known words: a model's name, a class, or the thing predicted."""
        return "_".join(word for word in self.words if word not in KNOWN)

    @property
    def known(self) -> bool:
        return self.role not in (None, "aside")

    @property
    def predictive(self) -> bool:
        return self.role in ("pred", "score")

    @property
    def doubtful(self) -> bool:
        """Whether it names a prediction, but also something that is derived from one."""
        return self.role == "aside" and not self.vague and self.has(VETO) and not self.has(TRUTH)

    @property
    def vague(self) -> bool:
        return not self.has(PRED | PROBABILITY | MARGIN)

    def has(self, words: frozenset[str]) -> bool:
        return not words.isdisjoint(self.words)


@lru_cache(maxsize=2**17)
def parse_name(name: str, measured: bool = False) -> Name:
    """`measured`: whether a word of `MEASURES` in it is the thing predicted."""
    words = split_words(name)
    if (scored := SCORE_OF_CLASS.fullmatch(name)) and parse_name(scored[1]).role == "score":
        return Name("score", tuple(word for word in words if word not in TRUTH | TARGET))
    telling = tuple(word for word in words if word not in MEASURES) if measured else words
    return Name(_ROLE_OF_WHOLE_NAME.get(squash(name)) or _role(telling), words)


def _role(words: tuple[str, ...]) -> str | None:
    present = set(words)
    runner_up = re.search(r"\btop \d", " ".join(words))
    # The probability of the true class would give the truth away.
    of_truth = present & TRUTH and present & {"class", "label"} and present & (PROBABILITY | CONFIDENCE | {"p"})
    tick = re.fullmatch(r"(is )?true (positive|negative)s?", " ".join(words))
    if present & VETO or runner_up or of_truth or tick or words == ("p", "value"):
        return "aside"
    if present & TRUTH and not present & (PRED | PROBABILITY | MARGIN | CONFIDENCE | {"p"}):
        return "truth"
    for role, signs in (("score", SCORE), ("pred", PRED | VAGUE_PRED), ("target", TARGET)):
        if present & signs:
            return role
    return "key" if words[-1:] in (("id",), ("编号",)) else None


def names_a_group(name: str) -> bool:
    """As `patient`, `user_id`, `subject_no` and `passage_id` do."""
    what = re.sub(r"(?:id|no|nr|nbr|num|number|code|key|uuid|编号|号)$", "", squash(name))
    return squash(name) == "pid" or what in PEOPLE or (what in SHARED and what != squash(name))


def names_a_person(name: str) -> bool:
    return names_a_group(name) and not squash(name).startswith(tuple(SHARED))


def names_a_grade(name: str) -> bool:
    return parse_name(name).has(GRADES | TICKS | KINDS_OF_GRADE) or squash(name) in GRADES


def names_a_query(name: str) -> bool:
    return squash(name) in QUERY_IDS


def names_an_item(name: str) -> bool:
    """As `question_id` and `item_no` do."""
    *what, last = parse_name(name).words or ("",)
    return names_a_query(name) or (last in CODES | {"no", "number"} and bool(what) and what[-1] in ITEMS)


def full_name(short: str, models: Sequence[str]) -> str:
    """The one model that a name means, as `champion` does `prob_champion`. Otherwise the name as it is."""
    for spelling in (str, squash, lambda name: squash(parse_name(name).qualifier) or name):
        if len(meant := [model for model in models if spelling(model) in (short, squash(short))]) == 1:
            return meant[0]
    return short
