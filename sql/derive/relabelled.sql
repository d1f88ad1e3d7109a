-- The visits whose labels must be matched again: all those of anyone whose visits or labels this change touched, and
-- those that it has matched already, as what it matched them with may since have gone without a trace.
WITH touched AS (
    SELECT participant_id FROM internal.visits WHERE $all OR $now IN (known_at, superseded_at)
    UNION SELECT participant_id FROM internal.labels WHERE $now IN (known_at, superseded_at)
)
SELECT visit_id FROM internal.visits SEMI JOIN touched USING (participant_id)
UNION SELECT visit_id FROM internal.visit_labels WHERE $now IN (known_at, superseded_at)
