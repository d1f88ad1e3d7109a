"""The [scoring] section of cogspeech.toml."""

from dataclasses import dataclass

from cogspeech.core.settings.option import option


@dataclass(frozen=True)
class ScoringSettings:
    """When a model abstains. A model keeps the values that it was trained with."""

    min_words: int = option(20, "Fewest words that are worth scoring.", between=(0, 10_000))
    min_speech_s: float = option(10.0, "Fewest seconds of speech that are worth scoring.", between=(0, 3_600))
    min_snr_db: float = option(5.0, "Lowest level of speech above the noise, in dB.", between=(-100, 100))
    max_clipped_share: float = option(0.1, "Largest share of clipped samples in a recording.", between=(0, 1))
