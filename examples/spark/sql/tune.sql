-- Each trial's number is a partition of its own. Every executor must be able to read the log.
SELECT TRANSFORM(id) USING 'lp tune "${log}" --trial --steps ${steps}' AS (trial)
FROM range(0, ${trials}, 1, ${trials});
