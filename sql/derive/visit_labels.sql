-- A visit takes its own label, else the nearest within the window, the earlier one on a tie. The diagnosis and the
-- MMSE are matched apart. Its history is the earlier labels, less those within the window: one of them could be
-- its target, or the same assessment copied onto two rows.
WITH facts AS (
    SELECT participant_id, visit_id, label_date, visit_number, mmse_converted, diagnosis, mmse, kind
    FROM internal.labels, (VALUES ('diagnosis'), ('mmse')) kinds(kind)
    WHERE superseded_at IS NULL AND CASE kind WHEN 'mmse' THEN mmse IS NOT NULL ELSE diagnosis IS NOT NULL END
),
pairs AS (
    SELECT v.visit_id, f.kind, f.diagnosis, f.mmse, f.mmse_converted, f.label_date,
        coalesce(f.visit_id = v.visit_id, false) AS own,
        v.visit_date - f.label_date AS days_ago,
        coalesce(days_ago / 365.25, v.visit_number - f.visit_number) AS years_ago,
        coalesce(f.visit_id, '') AS tie_break
    FROM (FROM current_visits SEMI JOIN relabelled USING (visit_id)) v JOIN facts f USING (participant_id)
),
judged AS (
    SELECT *,
        (own OR abs(days_ago) <= getvariable('window_days'))
            AND row_number() OVER (this ORDER BY own DESC, abs(days_ago), days_ago DESC, tie_break) = 1 AS target,
        coalesce(days_ago > getvariable('window_days'), years_ago > 0) AS earlier
    FROM pairs
    WINDOW this AS (PARTITION BY visit_id, kind)
)
SELECT visit_id,
    any_value(diagnosis) FILTER (target AND kind = 'diagnosis') AS diagnosis,
    any_value(label_date) FILTER (target AND kind = 'diagnosis') AS diagnosis_date,
    any_value(mmse) FILTER (target AND kind = 'mmse') AS mmse,
    any_value(label_date) FILTER (target AND kind = 'mmse') AS mmse_date,
    any_value(mmse_converted) FILTER (target AND kind = 'mmse') AS mmse_converted,
    list(diagnosis ORDER BY years_ago DESC, tie_break) FILTER (earlier AND kind = 'diagnosis') AS earlier_diagnosis,
    list(years_ago ORDER BY years_ago DESC) FILTER (earlier AND kind = 'diagnosis') AS earlier_diagnosis_years,
    list(mmse ORDER BY years_ago DESC, tie_break) FILTER (earlier AND kind = 'mmse') AS earlier_mmse,
    list(years_ago ORDER BY years_ago DESC) FILTER (earlier AND kind = 'mmse') AS earlier_mmse_years
FROM judged
WHERE target OR earlier
GROUP BY visit_id
