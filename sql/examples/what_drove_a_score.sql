-- The features that moved each participant's latest predicted MMSE the most.
SELECT d.participant_id, p.visit_date, d.rank, d.feature, d.value, d.contribution
FROM prediction_drivers d JOIN predictions p USING (visit_id)
WHERE d.target = 'mmse' AND d.rank <= 3
QUALIFY p.visit_date = max(p.visit_date) OVER (PARTITION BY d.participant_id)
ORDER BY d.participant_id, d.rank;
