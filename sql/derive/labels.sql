-- A label row with the date of a visit is that visit's own. A measured MMSE outranks a converted one.
WITH grouped AS (
    SELECT r.participant_id, v.visit_id,
        coalesce(v.visit_date, r.visit_date) AS label_date, coalesce(v.visit_number, r.visit_number) AS visit_number,
        coalesce(arg_max(r.diagnosis, precedence), max(header_diagnosis)) AS diagnosis,
        coalesce(arg_max(r.mmse, precedence) FILTER (NOT r.mmse_converted), max(header_mmse)) AS measured,
        arg_max(r.mmse, precedence) FILTER (r.mmse_converted) AS converted
    FROM merged_rows r LEFT JOIN current_visits v USING (visit_id)
    GROUP BY 1, 2, 3, 4
)
SELECT participant_id, label_date, visit_number, visit_id, diagnosis, coalesce(measured, converted) AS mmse,
    CASE WHEN measured IS NOT NULL THEN false WHEN converted IS NOT NULL THEN true END AS mmse_converted
FROM grouped
WHERE diagnosis IS NOT NULL OR measured IS NOT NULL OR converted IS NOT NULL
