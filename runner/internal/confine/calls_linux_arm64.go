package confine

// These are the calls that this architecture has only in another form.
var olderWrites, olderSupervised []rule
