-- Participants whose predicted MMSE fell by more than the cohort's test-retest noise explains, the fastest first.
SELECT participant_id, visits, last_date, mmse, mmse_slope, mmse_slope_low, mmse_slope_high, mmse_change_z
FROM trajectories
WHERE reliable_decline
ORDER BY mmse_slope;
