-- For each current score: its model, feature versions, input hashes and training dataset.
SELECT visit_id, target, value, model_id, versions, task, transcript_hash, audio_hash, dataset_hash, dataset_as_of
FROM provenance
WHERE superseded_at IS NULL
ORDER BY visit_id, target;
