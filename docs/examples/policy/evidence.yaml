# When is there enough evidence to restore an account? A record looks like
# {"id": "case-1", "signals": [{"source": "passport", "category": "identity", "score": 0.9}, …]}
version: 1.0
owner: "@acme/trust"

min_independent_signals: 3
required_categories: [identity, ownership]
score:
  min_mean: 0.72
  floor: 0.40

decision:
  test: >
    count(distinct(record.signals.source)) >= policy.min_independent_signals
    and mean(record.signals.score) >= policy.score.min_mean
    and subset(policy.required_categories, record.signals.category)
    and min(record.signals.score) >= policy.score.floor
  if_true: ENOUGH
  if_false: NOT_ENOUGH
