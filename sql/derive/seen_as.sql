-- Speech that a model learned from, and that now stands under another participant. All the visits of that
-- participant count as the earlier one's, unless the model also learned from them under their own id.
WITH learned AS (
    SELECT s.participant_id, unnest([CASE WHEN s.word_count > 0 THEN s.transcript_hash END, s.audio_hash]) AS content
    FROM internal.samples s SEMI JOIN (FROM internal.model_visits WHERE model_id = $model_id) USING (visit_id)
    WHERE s.known_at <= $as_of AND $as_of < coalesce(s.superseded_at, 'infinity')
),
moved AS (
    SELECT s.visit_id, s.participant_id, min(learned.participant_id) AS seen_as
    FROM (
        SELECT visit_id, participant_id, unnest([transcript_hash, audio_hash]) AS content
        FROM internal.samples WHERE superseded_at IS NULL
    ) s
    JOIN learned USING (content)
    GROUP BY 1, 2 HAVING NOT bool_or(learned.participant_id = s.participant_id)
)
SELECT visit_id, seen_as FROM moved
UNION ALL
SELECT v.visit_id, min(moved.seen_as)
FROM (FROM visits ANTI JOIN moved USING (visit_id) ANTI JOIN learned USING (participant_id)) v
JOIN moved USING (participant_id)
GROUP BY 1
