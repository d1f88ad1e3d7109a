-- Each measure, and what its values are like. Digits that a number would lose, as those of 007, make it text.
WITH by_person AS (
    SELECT lower(name) AS key, participant_id, min(name) AS name, min(number) AS low, max(number) AS high,
        bool_and(coalesce(isfinite(number), false)
            AND regexp_full_match(value, '[+-]?(0|[1-9]\d{0,14})?(\.\d*)?([eE][+-]?\d+)?')) AS is_number,
        bool_and(number = floor(number)) AS is_whole,
        bool_and(number = TRY_CAST(regexp_extract(participant_id, '(\d+)\D*$', 1) AS DOUBLE)) AS is_their_number
    FROM measures GROUP BY 1, 2
)
SELECT min(name) AS name, bool_and(is_number) AS is_number, max(greatest(-low, high)) AS largest,
    -- Whole numbers that repeat the ids, or that nobody shares with another, are most likely ids too.
    coalesce(bool_and(is_their_number) OR (bool_and(is_whole) AND count(*) >= 10 AND count(DISTINCT low) = count(*)), false)
        AS tells_apart
FROM by_person GROUP BY key ORDER BY key
