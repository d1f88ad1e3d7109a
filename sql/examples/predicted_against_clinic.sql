-- How far the predicted MMSE lies from the clinic's, and how often its interval holds it, by diagnosis.
SELECT v.diagnosis, count(*) AS visits, avg(abs(p.mmse - v.mmse)) AS mae,
    avg((v.mmse BETWEEN p.mmse_low AND p.mmse_high)::INTEGER) AS covered
FROM predictions p JOIN visits v USING (visit_id)
WHERE p.mmse IS NOT NULL AND v.mmse IS NOT NULL
GROUP BY v.diagnosis
ORDER BY v.diagnosis;
