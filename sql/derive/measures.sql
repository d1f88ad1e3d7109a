-- A visit has the measures of its own rows, else of the nearest label row within the window, else of the person.
WITH measured AS (FROM merged_rows WHERE len(measure_names) > 0),
candidates AS (
    SELECT visit_id, 0 AS distance, precedence, measure_names, measure_values FROM measured WHERE visit_id IS NOT NULL
    UNION ALL
    SELECT v.visit_id, 1 + coalesce(abs(r.visit_date - v.visit_date), 100000), r.precedence, r.measure_names, r.measure_values
    FROM measured r JOIN current_visits v USING (participant_id)
    WHERE r.visit_id IS NULL
        AND (abs(r.visit_date - v.visit_date) <= getvariable('window_days') OR (r.visit_date IS NULL AND r.visit_number IS NULL))
),
chosen AS (
    SELECT visit_id, name, arg_max(value, precedence - distance::HUGEINT * 1000000000000000) AS value
    FROM (SELECT visit_id, distance, precedence, unnest(measure_names) AS name, unnest(measure_values) AS value FROM candidates)
    GROUP BY visit_id, name
)
SELECT visit_id, list(name ORDER BY name) AS names, list(value ORDER BY name) AS "values"
FROM chosen SEMI JOIN current_visits USING (visit_id)
GROUP BY visit_id
