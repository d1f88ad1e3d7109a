-- The visits scored since a moment, the latest first.
SELECT p.*, v.mmse AS clinic_mmse, t.reliable_decline, count(*) OVER () AS total,
    count(*) FILTER (p.status = 'abstained') OVER () AS abstained
FROM predictions p JOIN visits v USING (visit_id) JOIN trajectories t ON t.participant_id = p.participant_id
WHERE p.scored_at >= $since
ORDER BY p.visit_date DESC NULLS LAST, p.visit_number DESC, p.participant_id
LIMIT $listed
