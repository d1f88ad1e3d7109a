# ruff: noqa: E501
from tests.corpus.reading import faults, pick, read, read_csv, write

RAW = """
    scr,redcap_event_name,redcap_repeat_instrument,redcap_repeat_instance,redcap_data_access_group,vdt,age,gndr,race___1,race___2,cog,dx,drug,visit_complete
    007,baseline_arm_1,,,north_clinic,2020-01-01,70,2,1,0,28,1,,2
    007,baseline_arm_1,medicines,1,north_clinic,,,,,,,,aspirin,
    007,baseline_arm_1,medicines,2,north_clinic,,,,,,,,statin,
    007,year_4_arm_1,,,north_clinic,2024-01-01,,,,,NASK,2,,2
    007,year_8_arm_1,,,north_clinic,,,,,,,,,0
    """
LABELS = """
    Screening number,Event Name,Repeat Instrument,Repeat Instance,Data Access Group,Date of visit,Age,Sex,Race (choice=White),Race (choice=Asian),MMSE total score,Diagnosis,Medicine,Complete?
    007,Baseline,,,North Clinic,2020-01-01,70,Female,Checked,Unchecked,28,Normal,,Complete
    007,Baseline,Medicines,1,North Clinic,,,,,,,,aspirin,
    007,Baseline,Medicines,2,North Clinic,,,,,,,,statin,
    007,Year 4,,,North Clinic,2024-01-01,,,,,Not asked,MCI,,Complete
    007,Year 8,,,North Clinic,,,,,,,,,Incomplete
    """
DICTIONARY = """
    Variable / Field Name,Form Name,Section Header,Field Type,Field Label,"Choices, Calculations, OR Slider Labels"
    scr,visit,,text,Screening number,
    vdt,visit,,text,Date of visit,
    age,visit,,text,Age,
    gndr,visit,,radio,Sex,"1, Male | 2, Female"
    race,visit,,checkbox,Race,"1, White | 2, Asian"
    cog,visit,,text,<b>MMSE total score</b>,
    dx,visit,,dropdown,Diagnosis,"1, Normal | 2, MCI"
    drug,medicines,,text,Medicine,
    """
FACTS = ("participant_id", "visit_date", "age", "sex", "mmse", "diagnosis", "site")
VISITS = [
    ("007", "2020-01-01", 70, "female", 28, "control", "north_clinic"),
    ("007", "2024-01-01", 74, "female", None, "mci", "north_clinic"),
]


def test_with_its_dictionary_both_redcap_exports_are_the_same(tmp_path):
    write(tmp_path / "Study_DataDictionary_2024-05-01.csv", DICTIONARY)
    raw = read(write(tmp_path / "Study_DATA_2024-05-01.csv", RAW))
    labels = read(write(tmp_path / "Study_DATA_LABELS_2024-05-01.csv", LABELS))
    assert raw.kind == "REDCap export" and not raw.problems and not labels.problems
    assert pick(raw, *FACTS) == VISITS
    assert pick(raw, "race", "drug", "drug_2", "event")[0] == ("White", "aspirin", "statin", "baseline")
    assert [entry[1:] for entry in raw.entries] == [entry[1:] for entry in labels.entries]


def test_without_it_the_settings_explain_raw_codes(tmp_path):
    assert pick(read_csv(tmp_path, LABELS), *FACTS) == VISITS
    columns = {"vdt": "visit_date", "gndr": "sex", "cog": "mmse"}
    raw = read_csv(tmp_path, RAW, columns=columns, sexes={"2": "female"}, diagnoses={"1": "control", "2": "mci"})
    assert pick(raw, *FACTS) == VISITS
    assert {problem.kind for problem in read_csv(tmp_path, RAW, columns=columns).problems} == {"bad_value"}


def test_a_repeating_instrument_may_be_the_visits(tmp_path):
    text = """
        record_id,redcap_repeat_instrument,redcap_repeat_instance,sex,age,visit_date,mmse
        1,,,male,70,,
        1,visit,1,,,2020-01-01,28
        1,visit,2,,,2024-01-01,25
        1,visit,3,,,,20
        """
    reading = read_csv(tmp_path, text)
    assert pick(reading, "label_only", "sex", "age", "mmse") == [
        (True, "male", None, None),
        (False, "male", 70, 28),
        (False, "male", 74, 25),
    ]
    assert faults(reading) == [(5, "missing_value")]


def test_an_undated_instance_does_not_take_the_date_of_another(tmp_path):
    text = "record_id,redcap_repeat_instrument,redcap_repeat_instance,visit_date,mmse\n1,v,1,2020-01-01,\n1,v,2,,20\n"
    reading = read_csv(tmp_path, text)
    assert pick(reading, "mmse") == [None] and faults(reading) == [(3, "missing_value")]


def test_repeating_events_and_tasks_as_instances(tmp_path):
    text = """
        record_id,redcap_event_name,redcap_repeat_instrument,redcap_repeat_instance,visit_date,task,audio
        1,baseline_arm_1,,,2020-01-01,,
        1,baseline_arm_1,speech,1,,cat,a.wav
        1,baseline_arm_1,speech,2,,tea,b.wav
        1,annual_arm_1,,1,2021-01-01,,
        1,annual_arm_1,,2,2022-01-01,,
        """
    assert pick(read_csv(tmp_path, text), "visit_date", "task") == [
        ("2020-01-01", None),
        ("2020-01-01", "cat"),
        ("2020-01-01", "tea"),
        ("2021-01-01", None),
        ("2022-01-01", None),
    ]


def test_undated_events_are_ordered_as_the_records_list_them(tmp_path):
    text = "id,redcap_event_name,mmse\n1,entry_arm_1,30\n1,exit_arm_1,20\n2,entry_arm_1,29\n2,mid_arm_1,25\n2,exit_arm_1,21\n"
    assert pick(read_csv(tmp_path, text), "visit_number") == [1, 3, 1, 2, 3]


def test_moved_columns_do_not_change_who_the_participant_is(tmp_path):
    reading = read_csv(tmp_path, "mmse,visit_date,redcap_event_name,record_id\n28,2020-01-01,baseline_arm_1,R1\n")
    assert pick(reading, "participant_id", "mmse") == [("R1", 28)]


def test_nacc(tmp_path):
    text = """
        NACCID,NACCVNUM,VISITYR,VISITMO,VISITDAY,NACCAGE,SEX,EDUC,NACCMMSE,MOCATOTS,NACCUDSD,NACCALZD,ANIMALS,BPDIAS
        N1,1,2012,3,4,88,2,99,28,-4,1,8,20,95
        N1,2,2013,4,3,99,2,99,97,-4,2,0,96,70
        N2,1,2016,1,2,70,1,16,-4,17,4,1,-4,888
        N3,1,2016,1,2,70,1,12,88,88,4,0,9,70
        """
    reading = read_csv(tmp_path, text)
    assert reading.kind == "NACC table" and not reading.problems
    assert pick(reading, "visit_date", "age", "sex", "education", "mmse", "moca", "diagnosis", "ANIMALS", "BPDIAS") == [
        ("2012-03-04", 88, "female", None, 28, None, "control", "20", "95"),
        ("2013-04-03", 99, "female", None, None, None, "other", None, "70"),
        ("2016-01-02", 70, "male", 16, None, "17", "ad", None, None),
        ("2016-01-02", 70, "male", 12, None, None, "other", "9", "70"),
    ]
    assert pick(reading, "mmse_missing_reason") == [None, "other problem", None, None]


def test_adni_phases_and_ids(tmp_path):
    text = """
        ID,PTID,VISCODE,EXAMDATE,MMSCORE,DXCURREN,DXCHANGE,DIAGNOSIS
        1,123_S_0078,bl,2010-01-01,29,1,,
        2,123_S_0078,m12,2011-01-01,-1,-4,4,
        3,123_S_0078,m24,2012-01-01,20,,,3
        """
    assert pick(read_csv(tmp_path, text), "participant_id", "mmse", "diagnosis") == [
        ("78", 29, "control"),
        ("78", None, "mci"),
        ("78", 20, "dementia"),
    ]


def test_adni_baseline_columns_are_not_the_visits_own(tmp_path):
    text = "RID,VISCODE,EXAMDATE,DX_bl,AGE,DX,MMSE,MMSE_bl\n7,bl,2020-01-01,CN,70,CN,29,29\n7,m48,2024-01-01,CN,70,,25,29\n"
    assert pick(read_csv(tmp_path, text), "age", "diagnosis", "mmse") == [(70, "control", 29), (74, None, 25)]


def test_a_bad_main_row_holds_back_the_rest_of_its_visit(tmp_path):
    reading = read_csv(tmp_path, LABELS.replace(",28,", ",47,"))
    assert pick(reading, "visit_date") == ["2024-01-01"] and faults(reading) == [(2, "bad_value")]


def test_an_undated_follow_up_does_not_reach_earlier_visits(tmp_path):
    text = """
        record_id,redcap_event_name,visit_date,apoe,cdr
        1,consent_arm_1,,34,
        1,baseline_arm_1,2020-01-01,,0
        1,year_1_arm_1,,,2
        """
    reading = read_csv(tmp_path, text)
    assert pick(reading, "visit_date", "apoe", "cdr") == [(None, "34", None), ("2020-01-01", None, "0")]
    assert "left out: 1" in reading.notes[0]
