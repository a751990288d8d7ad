from pydantic import Field

from wingtrace.analysis.contract import Analysis, Result, input_of, model_of
from wingtrace.analysis.place_parameters import UnitParameters, Unlabelled
from wingtrace.fields import EXPERT, GROUP_COLUMN
from wingtrace.mining.options import UNLABELLED, ClassifierOptions
lazy from wingtrace.analysis.classifying import apply_model, train
lazy from wingtrace.analysis.context import Context


class _Inputs(UnitParameters):
    label: str = Field(
        "sex",
        description="The attribute to predict: a column of the tracks, or of the table of labels.",
        json_schema_extra=GROUP_COLUMN,
    )
    labels: str | None = Field(
        None,
        description="A table with an `individual` column. Default: the tracks and the study's table of animals.",
        json_schema_extra=input_of("animals", expert=True),
    )
    predict: str | None = Field(
        None,
        title="Also label",
        description="More tracks to label. Default: those of `tracks` that have no label.",
        json_schema_extra=input_of("tracks"),
    )
    model: str | None = Field(
        None,
        title="Saved model",
        description="Label `tracks` with this, and train nothing.",
        json_schema_extra=model_of("classify"),
    )
    folds: int = Field(5, ge=0, le=20, description="Of the cross-validation; 0 skips it.", json_schema_extra=EXPERT)
    repeats: int = Field(3, ge=1, le=20, description="It is repeated with this many splits.", json_schema_extra=EXPERT)
    unlabelled: Unlabelled = UNLABELLED


class ClassifyParameters(ClassifierOptions, _Inputs):
    pass


def run(parameters: ClassifyParameters, context: Context) -> Result:
    return (apply_model if parameters.model else train)(parameters, context)


ANALYSIS = Analysis(
    name="classify",
    question="Do the sexes differ, and where?",
    description="Learns sex, colony or any attribute from the routes, tests itself on animals that it has not "
    "seen, maps "
    "the telling places, and labels new tracks.",
    parameters=ClassifyParameters,
    tables={
        "classes": "class, its tracks and animals, and its held-out precision, recall and f1.",
        "confusion": "actual, predicted and tracks, the mean over the repeats.",
        "held_out": "individual, repeat, fold, actual, predicted, and the probability of that and of each class.",
        "places": "Each key point's mutual information with the class, the class that it favours, the share of that "
        "class's animals and of the others that visit it, and q_value, the false discovery rate. `individuals` "
        "stopped there, and `tracks_through` counts those that only pass too.",
        "selection": "The held-out accuracy of a logistic regression on the most telling percent of the key points.",
        "predictions": "individual, predicted, and the probability of that and of each class. Do not rely on one with "
        "a caution. A track unlike those that it learned from gets the classes' shares.",
    },
    run=run,
    order=320,
)
