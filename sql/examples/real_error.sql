-- Each promoted model's error on the visits that it did not learn from, by year, beside its cross-validated score.
SELECT model_id, e.period, e.n_visits, e.mae, e.covered, e.auc, m.cv_metric, m.cv_score
FROM model_error e JOIN models m USING (model_id)
WHERE m.promoted AND NOT e.learned_from
ORDER BY model_id, e.period;
