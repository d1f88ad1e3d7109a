-- The visits that a model learned from, as they were known when it was trained.
WITH trained AS (SELECT as_of FROM internal.models WHERE model_id = $model_id)
SELECT count(*) AS visits, count(DISTINCT fold) AS folds, min(visit_date) AS first_date, max(visit_date) AS last_date,
    min(age) AS youngest, median(age) AS age, max(age) AS oldest, median(education) AS education,
    avg((sex = 'female')::INTEGER) AS female, avg(truth) AS truth, min(truth) AS lowest, max(truth) AS highest
FROM (FROM model_visits WHERE model_id = $model_id)
JOIN (
    SELECT v.* FROM internal.visits v, trained WHERE known_at <= as_of AND as_of < coalesce(superseded_at, 'infinity')
) USING (visit_id)
