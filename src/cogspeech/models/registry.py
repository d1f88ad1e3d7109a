"""The list of recipes: ours, and those that other packages register."""

from cogspeech.core.extras import has_extra
from cogspeech.core.plugins import Registry
from cogspeech.models.recipe import Recipe, Target

ENTRY_POINTS = "cogspeech.recipes"
DEFAULT_RECIPE = "default"
BUILT_IN = {
    "default": "ours:DEFAULT",
    "trajectory": "ours:TRAJECTORY",
    "topk": "ours:TOPK",
    "xgboost": "ours:XGBOOST",
    "kong_l": "kong:L",
    "kong_a": "kong:A",
    "kong_la": "kong:LA",
    "kong_fraser": "kong:FRASER",
    "kong_masrani": "kong:MASRANI",
    "kong_joint_l": "kong:JOINT_L",
    "kong_joint_a": "kong:JOINT_A",
    "kong_joint_la": "kong:JOINT_LA",
    "kong_autoencoder_50": "kong:AUTOENCODER_50",
    "kong_autoencoder_100": "kong:AUTOENCODER_100",
    "kong_coherence": "kong:COHERENCE",
    "kong_coherence_l": "kong:COHERENCE_L",
    "kong_coherence_a": "kong:COHERENCE_A",
    "kong_coherence_la": "kong:COHERENCE_LA",
    "kong_bigru": "kong:BIGRU",
    "kong_han": "kong:HAN",
    "kong_han_age": "kong:HAN_AGE",
    "pou_prom_gcca": "pou_prom:GCCA",
    "pou_prom_plain": "pou_prom:PLAIN",
    "stoppa_flat_svm": "stoppa:FLAT_SVM",
    "stoppa_graph_svm": "stoppa:GRAPH_SVM",
    "stoppa_flat_forest": "stoppa:FLAT_FOREST",
    "stoppa_graph_forest": "stoppa:GRAPH_FOREST",
    "stoppa_flat_boosting": "stoppa:FLAT_BOOSTING",
    "stoppa_graph_boosting": "stoppa:GRAPH_BOOSTING",
    "stoppa_flat_bagging": "stoppa:FLAT_BAGGING",
    "stoppa_graph_bagging": "stoppa:GRAPH_BAGGING",
    "stoppa_flat_logistic": "stoppa:FLAT_LOGISTIC",
    "stoppa_graph_logistic": "stoppa:GRAPH_LOGISTIC",
    "stoppa_flat_bayes": "stoppa:FLAT_BAYES",
    "stoppa_graph_bayes": "stoppa:GRAPH_BAYES",
    "stoppa_flat_ridge": "stoppa:FLAT_RIDGE",
    "stoppa_graph_ridge": "stoppa:GRAPH_RIDGE",
    "sun_mlp_compare16": "sun:MLP_COMPARE16",
    "sun_mlp_emobase": "sun:MLP_EMOBASE",
    "sun_mlp_egemaps": "sun:MLP_EGEMAPS",
    "sun_mlp_is09_13": "sun:MLP_IS09_13",
    "sun_bert": "sun:BERT",
    "sun_svr": "sun:SVR",
    "sun_fusion": "sun:FUSION",
    "sun_fusion_tuned": "sun:FUSION_TUNED",
    "sun_fusion_bert": "sun:FUSION_BERT",
    "majority": "controls:MAJORITY",
    "mean": "controls:MEAN",
    "age_only": "controls:AGE_ONLY",
    "demographics": "controls:DEMOGRAPHICS",
    "silence_only": "controls:SILENCE_ONLY",
    "carry_forward": "controls:CARRY_FORWARD",
    "shuffled_labels": "controls:SHUFFLED_LABELS",
}
REGISTRY = Registry("recipe", ENTRY_POINTS, "cogspeech.models.recipes", BUILT_IN)


def recipe_names() -> list[str]:
    return list(REGISTRY.locations)


def get_recipe(name: str) -> Recipe:
    return REGISTRY.load(name)


def all_recipes() -> list[Recipe]:
    return [get_recipe(name) for name in REGISTRY.locations]


def default_comparison(target: Target) -> list[str]:
    """The recipes of a bare ``compare``, without the controls."""
    return [recipe.name for recipe in all_recipes() if target in recipe.compared and has_extra(recipe.extra)]


def control_names(target: Target) -> list[str]:
    """The controls that stand beside every comparison. Other packages' controls run only when they are named."""
    return [recipe.name for recipe in map(get_recipe, BUILT_IN) if recipe.control and target in recipe.targets]
