-- Dated clinical rows that no visit takes as its label.
WITH taken AS (SELECT participant_id, unnest([diagnosis_date, mmse_date]) AS label_date FROM visits)
SELECT count(*) AS total,
    arg_max(concat(participant_id, ' (', coalesce(label_date::VARCHAR, 'visit ' || visit_number), ')'),
        (coalesce(label_date, '0001-01-01'), participant_id), 8) AS latest
FROM (FROM labels WHERE superseded_at IS NULL AND visit_id IS NULL) ANTI JOIN taken USING (participant_id, label_date)
