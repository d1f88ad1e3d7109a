-- Vocabulary and fillers at each visit, by date.
SELECT v.participant_id, v.visit_date, l.task, l.word_count, l.ttr, d.filler_count
FROM visits v
JOIN features.lexical l USING (visit_id)
JOIN features.disfluency d USING (visit_id, task)
ORDER BY v.participant_id, v.visit_date;
