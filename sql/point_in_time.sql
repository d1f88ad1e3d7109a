-- For each requested row, what one history held at the time asked for. A row that becomes known at that very
-- moment counts; one that is superseded at that moment does not. The history's spans never overlap, so there is at
-- most one match.
SELECT request.row_number, {columns}
FROM request
JOIN ({history}) history USING ({keys})
WHERE history.known_at <= request.asked_at AND request.asked_at < coalesce(history.superseded_at, 'infinity')
