-- The tables of the sources that are, or hold, a REDCap export. The one that was added last comes last.
SELECT e.path FROM internal.entries e JOIN internal.sources s USING (source)
WHERE contains(s.kind, 'REDCap') AND e.line IS NOT NULL
GROUP BY e.path ORDER BY max(s.rank), e.path
