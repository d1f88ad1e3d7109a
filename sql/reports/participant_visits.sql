SELECT v.*, p.mmse AS predicted_mmse, p.mmse_low, p.mmse_high, p.ad_probability, p.stage, p.status, p.reason, p.flags,
    p.held_out, p.ad_model_id, p.mmse_model_id, p.stage_model_id
FROM visits v LEFT JOIN predictions p USING (visit_id)
WHERE v.participant_id IN (SELECT unnest($ids::VARCHAR[]))
ORDER BY v.participant_id, v.visit_date NULLS FIRST, v.visit_number, visit_id
