-- Every column stays text, so that an id such as 007 reaches lp as it was written.
CREATE TEMPORARY VIEW decisions USING csv OPTIONS (path '${log}', header 'true');

-- Each partition holds whole learners, and gives one line of sums.
CREATE TEMPORARY VIEW partials AS
SELECT TRANSFORM(*) USING 'lp evaluate - --partial --columns ${columns}' AS (line)
FROM (SELECT /*+ REPARTITION(${shards}, student_id) */ * FROM decisions);

SELECT TRANSFORM(line) USING 'lp evaluate - --merge --json' AS (evaluation)
FROM (SELECT /*+ REPARTITION(1) */ line FROM partials);
