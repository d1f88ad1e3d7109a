-- Each participant's trend over time in unique words, and in fillers plus non-specific nouns, as Berisha et al. (2015)
-- measured them: in the first 1,400 words of each sample that has as many, without values over 2 SD from the mean.
WITH spoken AS (
    SELECT visit_id, regexp_extract_all(lower(string_agg(verbatim, ' ' ORDER BY task, position)), '[a-z]+(?:''[a-z]+)?') AS words
    FROM utterances WHERE is_participant GROUP BY visit_id
),
counted AS (
    SELECT visit_id, count(DISTINCT word) AS unique_words,
        count(*) FILTER (
            word LIKE '%thing%' OR word IN ('well', 'so', 'basically', 'actually', 'literally', 'um', 'ah')
        ) AS fillers_and_vague_nouns
    FROM (SELECT visit_id, unnest(words[1:1400]) AS word FROM spoken WHERE len(words) >= 1400)
    GROUP BY visit_id
),
ordered AS (
    SELECT participant_id, measure, value, row_number() OVER (person ORDER BY visit_date, visit_id) AS place
    FROM (UNPIVOT counted ON unique_words, fillers_and_vague_nouns INTO NAME measure VALUE value) JOIN visits USING (visit_id)
    WINDOW person AS (PARTITION BY participant_id, measure)
    QUALIFY abs(value - avg(value) OVER person) <= 2 * stddev_samp(value) OVER person
)
SELECT participant_id, measure, count(*) AS samples, corr(value, place) AS r
FROM ordered
GROUP BY participant_id, measure
ORDER BY participant_id DESC, measure DESC;
