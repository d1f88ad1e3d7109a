-- A source's `fresh` rows, and what its `stored` ones said where `aside` has a problem.
--
-- A row that is set aside is known by its visit, else by its participant, else by its place in its file. The last two
-- are loose, so they keep no row whose file has just gone to another visit. A kept row gives up its line where that
-- no longer says which row it is, and where its visit has fresh rows, so that their corrections outrank it.
-- A fresh row that may have been merged from several, of which one has turned bad, has its blanks filled.
WITH nameless AS (FROM aside WHERE visit_id IS NULL AND participant_id IS NULL),
unread AS (
    SELECT path FROM aside WHERE kind = 'cut_off'
        OR (participant_id IS NULL AND (line IS NULL OR kind NOT IN ('bad_value', 'missing_value', 'bad_row')))
),
was_nameless AS (
    FROM internal.problems WHERE superseded_at IS NULL AND set_aside AND visit_id IS NULL AND participant_id IS NULL
),
-- With one more row that has no id, any of the rows that have gone may be it, since lines move.
more_nameless AS (
    SELECT path FROM nameless n GROUP BY path HAVING count(*) > (SELECT count(*) FROM was_nameless w WHERE w.path = n.path)
),
-- With as many as before, one may have been mended and another spoiled, but only if a row has arrived.
arrived AS (SELECT path FROM fresh f ANTI JOIN (FROM stored WHERE line IS NOT NULL) e ON {same_row}),
-- An id such as V1 gains or loses its participant's id in front, as other people come to share it.
named AS (
    SELECT kind, visit_id, NULL AS participant_id FROM aside
    UNION ALL SELECT kind, participant_id || '_' || visit_id, participant_id FROM aside
    UNION ALL SELECT kind, visit_id[len(participant_id) + 2:], participant_id FROM aside
    WHERE starts_with(visit_id, participant_id || '_')
),
gone AS (FROM stored e ANTI JOIN fresh f ON {same_row}),
unmoved AS (
    FROM gone e ANTI JOIN (FROM fresh f ANTI JOIN stored e ON {same_row}) f
        ON f.task = e.task AND coalesce(f.transcript_file, f.audio_file) = coalesce(e.transcript_file, e.audio_file)
),
placed AS (
    FROM gone e SEMI JOIN named a ON a.visit_id = e.own_id AND coalesce(a.participant_id = e.participant_id, true)
    UNION FROM unmoved SEMI JOIN (FROM aside WHERE visit_id IS NULL) USING (participant_id)
    UNION FROM unmoved SEMI JOIN unread USING (path)
),
kept AS (
    FROM placed
    UNION ALL
    SELECT * REPLACE (NULL AS line) FROM (FROM unmoved EXCEPT FROM placed) e
    WHERE path IN (SELECT path FROM nameless) AND (
        line IS NULL OR path IN (FROM more_nameless) OR (path, line) IN (SELECT (path, line) FROM was_nameless)
        OR (path IN (FROM arrived) AND (path, line) IN (SELECT (path, line) FROM nameless))
    )
),
troubled AS (
    FROM stored e SEMI JOIN (FROM named WHERE kind IN ('bad_value', 'bad_row')) a
        ON a.visit_id = e.own_id AND coalesce(a.participant_id = e.participant_id, true)
    UNION FROM stored SEMI JOIN unread USING (path)
    UNION FROM stored SEMI JOIN (FROM lapsed WHERE visit_id IS NULL) USING (participant_id)
    UNION FROM stored WHERE EXISTS (FROM lapsed WHERE participant_id IS NULL)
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
