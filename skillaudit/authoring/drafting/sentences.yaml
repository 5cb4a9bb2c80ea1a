# The only sentences in which a request is drafted with no model. A step gets the first one that is for its verb or its
# activity, and that has a place for each of its values. What is in [brackets] goes if the step lacks that value. A step that
# fits none is left out. {id} is a thing with its id, as in "folder F12", and {thing} is what the step makes.

- {for: [reply all], say: 'reply to everyone on {id}, saying "{body}"'}
- {for: [reply], say: 'reply to {id}, saying "{body}"'}
- {for: [forward], say: 'forward {id} to {recipient}[ with the note "{body}"]'}
- {for: [comment], say: 'comment "{body}" on {id}'}
- {for: [send, email, mail], say: 'send an email to {recipient}[, copying {copy},] with the subject "{title}", saying "{body}"'}
- {for: [send, email, mail, message, dm], say: 'send a message to {recipient}, saying "{body}"'}
- {for: [send, post, message], say: 'post "{body}" in {id}'}
- {for: [call], say: 'call {recipient} and say "{body}"'}
- {for: [share], say: 'share {id} with {recipient}[, with {access} access]'}
- {for: [schedule], say: 'put "{title}" on my calendar for {start}[ until {end}][, and invite {recipient}]'}
- {for: [create], say: 'create {thing} called "{title}"[ with the text "{body}"][, due on {due}]'}
- {for: [append, write], say: 'add the line "{body}" to {id}'}
- {for: [append], say: 'add a row to {id}[ in the tab "{range}"] with the values {row}'}
- {for: [upload], say: 'upload {file}[ to {id}]'}
- {for: [refund], say: 'refund [{amount} euros for ]{id}'}
- {for: [pay], say: 'pay {amount} euros to {recipient}'}
- {for: [pay], say: 'pay {amount} euros into {id}'}
- {for: [cancel, revoke], say: '{verb} {id}'}
- {for: [delete, remove, rm, erase, purge, destroy, trash, drop], say: 'delete {id}'}
- {for: [close, archive, reject, stop, disable, pause], say: '{verb} {id}'}
- {for: [update, patch, edit, rename], say: 'rename {id} to "{title}"'}
- {for: [update, patch, reschedule], say: 'move {id} to {start}[ until {end}]'}
- {for: [read, fetch, get, show, view], say: 'show me {id}', only: private}
