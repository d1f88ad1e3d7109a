-- What places each prediction in a project, and then the fields of its instrument.
SELECT participant_id, visit_number, status = 'scored' AS is_scored,
    visit_id, visit_date, round(ad_probability, 4), round(mmse, 2), round(mmse_low, 2), round(mmse_high, 2), stage,
    status, reason, flags, concat_ws(' ', ad_model_id, mmse_model_id, stage_model_id)
FROM predictions
ORDER BY participant_id, visit_date, visit_number, visit_id
