SELECT k.visit_id, k.task, v.participant_id, k.role, f.path, f.duration_s, f.sample_rate, f.channels, f.codec, f.device
FROM (
    SELECT visit_id, task, unnest(['transcript', 'audio', 'turns']) AS role,
        unnest([transcript_file, audio_file, turns_file]) AS file
    FROM merged_tasks
) k
JOIN internal.files f USING (file)
JOIN current_visits v USING (visit_id)
