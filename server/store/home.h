/* Telling data that has been put back from data that has run on, so that no event's number is used
 * twice. Data notes its home: something of its place that no copy takes along. */
#pragma once
#include "store/driver.h"

/* If the data is not at home, adds the event that says so, far ahead of the last. Then makes this
 * its home. Call on a connection that may write, before that adds any event. `claim` is its
 * tw_claim. */
tw_status tw_home_settle(tw_database *database, void *claim, tw_error *err);

/* For a copy, which is then at home nowhere: not even on top of its original. */
tw_status tw_home_leave(tw_database *database, tw_error *err);
