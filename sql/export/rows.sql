-- A row for each visit and task, without its measures and features. The keys join the rest, and are never written.
SELECT visit_id AS visit_key, v.participant_id, visit_id, v.visit_date, v.visit_number, s.task,
    v.age, v.sex, v.education, v.race, v.diagnosis, v.diagnosis_date, v.mmse, v.mmse_date, v.mmse_converted,
    s.language, s.origin, s.speakers,
    p.ad_probability, p.mmse AS predicted_mmse, p.mmse_low AS predicted_mmse_low, p.mmse_high AS predicted_mmse_high,
    p.stage AS predicted_stage, p.status, p.reason, p.flags, p.held_out,
    p.ad_model_id, p.mmse_model_id, p.stage_model_id, strftime(p.scored_at, '%Y-%m-%dT%H:%M:%SZ') AS scored_at
FROM visits v
JOIN (FROM internal.samples WHERE superseded_at IS NULL) s USING (visit_id)
LEFT JOIN predictions p USING (visit_id)
