-- The visits that the most recent scoring dealt with.
SELECT participant_id, visit_date, ad_probability, mmse, mmse_low, mmse_high, status, reason
FROM predictions
WHERE scored_at = (SELECT max(scored_at) FROM predictions)
ORDER BY participant_id, visit_date;
