-- How far each diagnosis lies from controls of the same age and education, on each key feature.
SELECT z.task, z.feature, v.diagnosis, count(z.z) AS visits, avg(z.z) AS mean_z
FROM feature_z_scores z JOIN visits v USING (visit_id)
GROUP BY ALL
ORDER BY ALL;
