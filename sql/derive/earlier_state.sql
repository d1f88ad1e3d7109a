-- A source's `fresh` rows, and what its `stored` ones said where `aside` has a problem.
--
-- A row that is set aside is known by its visit, else by its participant, else by what it still says (`unplaced`) or
-- by its line. All but the first are loose, so they keep no row whose file has just gone to another visit. A kept row
-- gives up its line where its visit has fresh rows, so that their corrections outrank it. A fresh row that was merged
-- from several, of which one has turned bad, has its blanks filled; `lapsed` are the problems of such other tables.
WITH unread AS (
    SELECT path FROM aside WHERE kind = 'cut_off'
        OR (participant_id IS NULL AND (line IS NULL OR kind NOT IN ('bad_value', 'missing_value', 'bad_row')))
),
-- An id such as V1 gains or loses its participant's id in front, as other people come to share it.
named AS (
    SELECT kind, visit_id, NULL AS participant_id FROM aside
    UNION ALL SELECT kind, participant_id || '_' || visit_id, participant_id FROM aside
    UNION ALL SELECT kind, visit_id[len(participant_id) + 2:], participant_id FROM aside
    WHERE starts_with(visit_id, participant_id || '_')
),
alike AS (
    SELECT DISTINCT e.*, u.path AS unplaced_in
    FROM (
        SELECT *, unnest([participant_id, coalesce(visit_date::VARCHAR, visit_number::VARCHAR)]) AS clue FROM stored
    ) e
    JOIN (
        SELECT DISTINCT path, age, sex, task, diagnosis, mmse,
            coalesce(participant_id, visit_date::VARCHAR, visit_number::VARCHAR) AS clue
        FROM unplaced
    ) u USING (clue)
    WHERE coalesce(e.age = u.age, true) AND coalesce(e.sex = u.sex, true) AND coalesce(e.task = u.task, true)
        AND coalesce(e.diagnosis = u.diagnosis, true) AND coalesce(e.mmse = u.mmse, true)
),
gone AS (FROM stored e ANTI JOIN fresh f ON {same_row}),
unmoved AS (
    FROM gone e ANTI JOIN (FROM fresh f ANTI JOIN stored e ON {same_row}) f
        ON f.task = e.task AND coalesce(f.transcript_file, f.audio_file) = coalesce(e.transcript_file, e.audio_file)
),
nameless AS (
    SELECT path, line, u.visit_date, u.visit_number, u.mmse
    FROM (FROM aside WHERE visit_id IS NULL AND participant_id IS NULL) LEFT JOIN unplaced u USING (path, line)
),
kept AS (
    FROM gone e SEMI JOIN named a ON a.visit_id = e.own_id AND coalesce(a.participant_id = e.participant_id, true)
    UNION FROM unmoved SEMI JOIN (FROM aside WHERE visit_id IS NULL) USING (participant_id)
    UNION FROM unmoved SEMI JOIN unread USING (path)
    UNION FROM unmoved SEMI JOIN (FROM alike WHERE path = unplaced_in) USING (path, participant_id, own_id)
    UNION FROM unmoved e SEMI JOIN nameless n ON n.path = e.path AND coalesce(n.line = e.line, true)
        AND coalesce(n.visit_date = e.visit_date, n.visit_number = e.visit_number, true) AND coalesce(n.mmse = e.mmse, true)
),
troubled AS (
    FROM stored e SEMI JOIN (FROM named WHERE kind IN ('bad_value', 'bad_row')) a
        ON a.visit_id = e.own_id AND coalesce(a.participant_id = e.participant_id, true)
    UNION FROM stored SEMI JOIN unread USING (path)
    UNION FROM stored WHERE EXISTS (FROM lapsed SEMI JOIN unread USING (path))
    UNION SELECT * EXCLUDE (clue, unplaced_in) FROM alike WHERE unplaced_in IN (SELECT path FROM lapsed)
)
SELECT f.* REPLACE (
    coalesce(f.age, e.age) AS age, coalesce(f.sex, e.sex) AS sex, coalesce(f.education, e.education) AS education,
    coalesce(f.race, e.race) AS race, coalesce(f.diagnosis, e.diagnosis) AS diagnosis, coalesce(f.mmse, e.mmse) AS mmse,
    CASE WHEN f.mmse IS NULL AND e.mmse IS NOT NULL THEN e.mmse_converted ELSE f.mmse_converted END AS mmse_converted,
    f.measure_names || coalesce([name FOR name IN e.measure_names IF name NOT IN f.measure_names], []) AS measure_names,
    f.measure_values || coalesce([value FOR value, n IN e.measure_values IF e.measure_names[n] NOT IN f.measure_names], [])
        AS measure_values,
    CASE WHEN e.path IN (FROM unread) THEN e.path ELSE f.path END AS path
)
FROM fresh f LEFT JOIN troubled e ON {same_row}
UNION ALL
SELECT * REPLACE (CASE WHEN own_id NOT IN (SELECT own_id FROM fresh) THEN line END AS line) FROM kept
