-- A table outranks a transcript's header. Sex, education and race carry on to later visits, never back to earlier ones.
WITH own AS (
    SELECT visit_id, min(participant_id) AS participant_id,
        arg_max(visit_date, precedence) AS visit_date, arg_max(visit_number, precedence) AS visit_number,
        coalesce(arg_max(age, precedence), max(header_age)) AS age,
        arg_max(sex, precedence) AS sex, max(header_sex) AS header_sex,
        arg_max(education, precedence) AS education, max(header_education) AS header_education,
        arg_max(race, precedence) AS race, max(header_race) AS header_race
    FROM merged_rows WHERE visit_id IS NOT NULL
    GROUP BY visit_id HAVING NOT bool_and(label_only)
),
person AS (
    SELECT participant_id, arg_max(sex, precedence) AS sex, arg_max(education, precedence) AS education,
        arg_max(race, precedence) AS race
    FROM merged_rows WHERE label_only GROUP BY participant_id
)
SELECT v.visit_id, participant_id, v.visit_date, v.visit_number, v.age,
    coalesce(v.sex, p.sex, last_value(coalesce(v.sex, v.header_sex) IGNORE NULLS) OVER so_far) AS sex,
    coalesce(v.education, p.education, last_value(coalesce(v.education, v.header_education) IGNORE NULLS) OVER so_far)
        AS education,
    coalesce(v.race, p.race, last_value(coalesce(v.race, v.header_race) IGNORE NULLS) OVER so_far) AS race
FROM own v LEFT JOIN person p USING (participant_id)
WINDOW so_far AS (PARTITION BY participant_id ORDER BY v.visit_date, v.visit_number, v.visit_id ROWS UNBOUNDED PRECEDING)
