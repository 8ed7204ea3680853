package callhold

// olderCalls are those that this architecture has only in another form.
var olderCalls []watchedCall
