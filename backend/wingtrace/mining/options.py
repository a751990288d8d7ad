"""The settings of places, words and classifiers. They are the analyses' parameters, and a saved model keeps them."""

from typing import Literal

from pydantic import BaseModel, Field

from wingtrace.fields import EXPERT, NUMBER_COLUMN, Seed

UNLABELLED = ["unknown", "unsexed", "undetermined"]


class PlaceOptions(BaseModel):
    source: Literal["slow", "stays", "all"] = Field(
        "slow",
        title="Made of",
        description="What is clustered: slow fixes, stays or all fixes.",
        json_schema_extra=EXPERT,
    )
    clustering: Literal["dbscan", "birch", "kmeans", "spectral"] = Field(
        "dbscan", description="How they become places.", json_schema_extra=EXPERT
    )
    radius_m: float | None = Field(
        None,
        ge=15,
        le=1e6,
        title="Radius (m)",
        description="The neighbourhood at the first level. Default: from the tracks' extent and fix interval.",
    )
    levels: int = Field(
        5,
        ge=1,
        le=8,
        description="DBSCAN runs this often, each time on the noise of the last and at twice the radius.",
        json_schema_extra=EXPERT,
    )
    slow_ms: float | None = Field(
        None,
        gt=0,
        le=1000,
        title="Slow below (m/s)",
        description="Default: a fifth of their travelling speed, up to 2, or more if they are seldom that slow.",
        json_schema_extra=EXPERT,
    )
    min_points: int | None = Field(
        None,
        ge=1,
        le=10**7,
        description="The points within the radius that make a core point. Default: two stays, or as many fixes as "
        "stand for about ten minutes.",
        json_schema_extra=EXPERT,
    )
    min_animals: int | None = Field(
        None,
        ge=1,
        description="A place is kept if this many animals share it. Default: 1 in 100 and at least 2, or 1 if there "
        "are fewer than five.",
    )
    max_places: int = Field(
        500,
        ge=1,
        le=5000,
        description="The most widely shared are kept. k-means and spectral clustering make up to a tenth as many.",
        json_schema_extra=EXPERT,
    )
    split_wide: bool = Field(
        True,
        description="Halve a DBSCAN cluster that sprawls over more than ten radii, as around a colony, until none "
        "does.",
        json_schema_extra=EXPERT,
    )
    seed: Seed = 0


class WordOptions(PlaceOptions):
    tokens: Literal["place", "movement", "dwell"] = Field(
        "place",
        description="A word is a place; or a place with flight or drift and its direction; or those with a short or "
        "long dwell.",
        json_schema_extra=EXPERT,
    )
    max_words: int = Field(500, ge=2, le=5000, description="The commonest are kept.", json_schema_extra=EXPERT)


class VectorOptions(WordOptions):
    vector: Literal["binary", "count", "tfidf"] | None = Field(
        None,
        description="How a track's words are counted. Default: binary for LDA and naive Bayes, and otherwise tfidf.",
        json_schema_extra=EXPERT,
    )
    ngrams: int = Field(
        1,
        ge=1,
        le=4,
        title="N-grams",
        description="Runs of up to this many words count too.",
        json_schema_extra=EXPERT,
    )


class EmbeddingOptions(WordOptions):
    embedding: Literal["skipgram", "cbow"] = Field(
        "skipgram", description="A word predicts those around it, or they predict it.", json_schema_extra=EXPERT
    )
    loss: Literal["nce", "negative"] = Field(
        "nce", description="Noise-contrastive estimation, or negative sampling.", json_schema_extra=EXPERT
    )
    dimensions: int = Field(64, ge=2, le=512, description="The length of a word's vector.", json_schema_extra=EXPERT)
    window: int = Field(
        10, ge=1, le=100, description="The words on each side that are a word's context.", json_schema_extra=EXPERT
    )
    negatives: int = Field(8, ge=1, le=64, description="Noise words for each true one.", json_schema_extra=EXPERT)


class ClassifierOptions(EmbeddingOptions, VectorOptions):
    method: Literal[
        "combined", "naive_bayes", "logistic", "svm", "boosting", "adaboost", "lstm", "lstm_coordinates", "entropy_lcss"
    ] = Field("combined", description="'combined' uses place, movement and environment. The others read key points.")
    calibration: Literal["platt", "isotonic", "none"] = Field(
        "platt",
        description="How scores become probabilities. The LSTMs give their own.",
        json_schema_extra=EXPERT,
    )
    with_movement: bool = Field(
        False,
        description="Give logistic, svm, boosting and adaboost the measures of movement and environment too.",
        json_schema_extra=EXPERT,
    )
    columns: list[str] = Field(
        [],
        max_length=100,
        title="Environment",
        description="Numeric columns to learn from. Default: those that `annotate` added.",
        json_schema_extra=EXPERT | NUMBER_COLUMN,
    )
