# A smooth additive model under small trees, which suits a few hundred noisy samples.
name: default
# null: on in this space, off in the paper's
calendar: null    # day of year, weekday, hour and trend
history: null     # terms of the weather before and after each sample
neighbours: null  # learn from the stations that data.station passed over
