-- An MMSE model's held-out error in each band of the clinic's score.
SELECT CASE WHEN truth >= 25.5 THEN '26 to 30' WHEN truth >= 20.5 THEN '21 to 25' WHEN truth >= 10.5 THEN '11 to 20'
        ELSE '0 to 10' END AS band,
    count(*) AS visits, avg(abs(predicted - truth)) AS mae, avg(predicted - truth) AS bias,
    avg((truth BETWEEN low AND high)::INTEGER) AS covered
FROM model_visits WHERE model_id = $model_id
GROUP BY band ORDER BY band DESC
