-- Recordings that were loaded but deserve a listen, the latest first. Equal files are among the problems already.
SELECT q.*, count(*) OVER () AS total
FROM recording_quality_now q JOIN visits v USING (visit_id)
WHERE q.same_by = 'sound' OR q.dead_channel OR q.clipped_share > 0.01 OR q.snr_db < 10 OR q.speech_s = 0
ORDER BY q.same_by = 'sound' DESC NULLS LAST, v.visit_date DESC NULLS LAST, visit_id, task
LIMIT $listed
