"""The [tables] section of cogspeech.toml."""

from dataclasses import dataclass
from pathlib import Path

from cogspeech.core.settings.option import option


@dataclass(frozen=True)
class TableSettings:
    """How manifests, clinical tables and folders are read."""

    columns: dict[str, str] = option(
        {},
        'Your column names, each with the manifest column that it is, or "measure", or "ignore".',
        example={"Study no": "participant_id", "Name": "ignore"},
    )
    diagnoses: dict[str, str] = option({}, "Your spellings of diagnoses.", example={"SCD": "other"})
    sexes: dict[str, str] = option({}, "Your codes for sex.", example={"1": "male", "2": "female"})
    tasks: dict[str, str] = option({}, "Your names for tasks.", example={"animals": "category_fluency"})
    missing: dict[str, tuple[str, ...]] = option(
        {}, 'Codes that mean "no value", by column; "*" is every column.', example={"mmse": ["88"], "*": ["-7"]}
    )
    date_order: str | None = option(
        None, "How dates such as 04/03/2024 are written.", example="dmy", choices=("dmy", "mdy", "ymd")
    )
    id_digits: int | None = option(
        None, "Pad ids that are numbers to this many digits, so that 7 and 7.0 are 007.", example=3, between=(1, 20)
    )
    sheets: tuple[str, ...] = option(
        (), "The sheets of a workbook to read; by default all that list participants.", example=["Visits"]
    )
    redcap_dictionary: Path | None = option(
        None, "The REDCap data dictionary, unless it lies beside the export.", example="dictionary.csv"
    )
    moca_crosswalk: Path | None = option(
        None, "A table with the columns moca and mmse, used where no MMSE was measured.", example="crosswalk.csv"
    )
    file_pattern: str | None = option(
        None, "How the files in a folder are named.", example="{participant_id}_{visit_date}_{task}.wav"
    )
