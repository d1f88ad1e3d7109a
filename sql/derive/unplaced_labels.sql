-- Labels that no visit can take, because one side has only dates and the other only numbers.
SELECT 'sources' AS origin, path, line, 'unplaced_label' AS kind,
    CASE WHEN visit_date IS NULL
        THEN 'This label has no date, and the participant''s visits have no numbers, so no visit takes it. Add a label_date.'
        ELSE 'This label has a date, and the participant''s visits have none, so no visit takes it. Date the visits.'
    END AS message,
    participant_id, visit_id, false AS set_aside
FROM merged_rows
JOIN (
    SELECT participant_id, count(visit_date) AS dated, count(visit_number) AS numbered FROM current_visits GROUP BY 1
) USING (participant_id)
WHERE visit_id IS NULL AND (diagnosis IS NOT NULL OR mmse IS NOT NULL)
    AND CASE WHEN visit_date IS NULL THEN numbered ELSE dated END = 0
