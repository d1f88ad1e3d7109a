-- The files of each visit and task. A visit that names no task has the default one, with no files.
SELECT visit_id, coalesce(task, 'cookie_theft') AS task,
    arg_max(transcript_file, precedence) AS transcript_file, arg_max(audio_file, precedence) AS audio_file,
    arg_max(turns_file, precedence) AS turns_file, arg_max(channel, precedence) AS channel,
    arg_max(language, precedence) AS language
FROM merged_rows r
WHERE NOT label_only
    AND (task IS NOT NULL OR visit_id NOT IN (SELECT visit_id FROM merged_rows WHERE task IS NOT NULL AND NOT label_only))
GROUP BY 1, 2
