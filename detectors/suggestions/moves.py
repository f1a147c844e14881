"""The built-in moves, by topic and then by type. A topic leaves out the types that a broader one covers.

`{words}` is a short sentence of the client's, `{feeling}` a feeling that they gave as their own, and
`{attributed}` the words that the therapist gave them. No move names a feeling by itself, and each should do no
harm if the marker was misjudged. In a rupture, supportive validates or owns, exploratory invites or explains,
and directive hands over a choice.
"""

Moves = dict[str, dict[str, tuple[str, ...]]]

_WITHDRAWAL: Moves = {
    "minimal": {
        "supportive": (
            "That may not have been an easy question, and it's all right to take your time.",
            "I may have asked too much at once. It makes sense not to have a lot to say to that.",
        ),
        "exploratory": (
            "You said “{words}”, and I don't want to rush past it. What was it like to be asked that?",
            "I notice we've gone a bit quiet. What's happening for you right now?",
            "I ask because I'd like to understand. What is it like, talking about this with me?",
        ),
    },
    "denial": {
        "supportive": (
            "You said “{words}”, and you're the judge of that. I may have pushed too hard.",
            "It makes sense to want to leave that be. I may have pushed too hard.",
            "You know this better than I do, and it's all right not to go into it.",
        ),
        "exploratory": (
            "When you say “{words}”, what is it like to have me asking about it?",
            "I don't want to push. What was it like for you when we got near that?",
            "Before we leave it, how was it for you that I brought that up?",
        ),
    },
    "giveup": {
        "supportive": (
            "If this hasn't been helping, it makes sense to want to stop. Part of that is down to me.",
            "I don't think I've been much help just now, and I'd like to do better.",
        ),
        "exploratory": (
            "When you say “{words}”, I want to take that seriously. What have I been missing?",
            "I'd like to understand before we let it go. What just happened between us?",
            "What has it been like, trying to get this across to me?",
        ),
    },
    "avoid": {
        "supportive": (
            "We've moved off what we were on, and that's all right. I may have gone there too fast.",
            "It makes sense to want a breather from that. I may have stayed on it too long.",
        ),
        "exploratory": (
            "I notice we've moved to something else. How was it for you, where we just were?",
            "I'd like to check, so that I don't push: what was it like when I asked about that?",
        ),
    },
    "appease": {
        "supportive": (
            "You don't have to agree with me. I may well have got that wrong.",
            "I think I pressed my own view there. It's all right to see it differently.",
        ),
        "exploratory": (
            "You said “{words}”, but I could be off. Which part doesn't quite fit?",
            "It helps me to hear where I'm wrong. Which part of what I said doesn't fit?",
            "If it were easy to disagree with me, what would you say?",
        ),
    },
    "withdrawal": {
        "directive": (
            "Let's slow down. We can stay with this or leave it for now, and you choose.",
            "Let's put my question aside. You pick where we go from here.",
        ),
        "meaning": (
            "I wonder if stepping back is a way of telling me that I've gone too fast. I may be wrong.",
            "Perhaps when I press on something, it gets harder to stay with it. That's only a guess.",
        ),
    },
}

_CONFRONTATION: Moves = {
    "therapist": {
        "supportive": (
            "You said “{words}”, and I take that seriously. I'm sorry for my part in it.",
            "Thank you for telling me straight. I've missed something, and I'm sorry.",
            "If that's how I've come across, your reaction makes sense, and I'm sorry.",
        ),
        "exploratory": (
            "When you say “{words}”, I want to understand. What have I done that came across that way?",
            "I'd like to hear more about that. What has it been like, talking to me today?",
            "I want to get this right. Where did I miss you?",
        ),
    },
    "method": {
        "supportive": (
            "That's a fair thing to question. I haven't explained well why we're doing this.",
            "If this isn't helping, it makes sense to say so. I should have checked with you sooner.",
        ),
        "exploratory": (
            "You said “{words}”, and I'd like to understand. What isn't working for you?",
            "The point of this is to be of use to you. What about it isn't working?",
            "What were you hoping for here that you haven't been getting?",
        ),
    },
    "pushback": {
        "supportive": (
            "I got ahead of you there, and I'm sorry. You know this better than I do.",
            "That's fair. I put it badly, and I'm glad you stopped me.",
        ),
        "exploratory": (
            "You said “{words}”, so I think I've misunderstood. How would you put it?",
            "I think I got that wrong. How do you see it?",
            "I was trying to understand, and I missed. How did what I said come across?",
        ),
    },
    "control": {
        "supportive": (
            "It makes sense to want a say in how this goes. I haven't given you much of one.",
            "You're telling me clearly what you want, and I should have asked sooner.",
        ),
        "exploratory": (
            "I'd like to understand before I answer. What do you most need from me right now?",
            "I think we're pulling different ways. How is this going for you?",
        ),
    },
    "confrontation": {
        "directive": (
            "Let's stop and do this differently. You tell me where to start, and I'll follow.",
            "Let's put my plan aside, and agree together how to use the time we have.",
        ),
        "meaning": (
            "Perhaps you're pushing back because this matters, and I haven't caught how. I may be wrong.",
            "I wonder if I've been working on something other than what you came for. Is that how it seems?",
        ),
    },
    "rupture": {
        "supportive": (
            "I think I missed you a moment ago, and I'm sorry for my part in that.",
            "I'm still thinking about what you said earlier. It made sense, and I moved on too fast.",
        ),
        "exploratory": (
            "Can we pause for a moment? How is this going between us, from your side?",
            "I'd like to go back a little. How was that last stretch for you?",
        ),
    },
}

_RISK: Moves = {
    "risk self": {
        "exploratory": (
            "You said “{words}”. Are you having thoughts of killing yourself, or of hurting yourself?",
            "I want to ask you directly. Are you having thoughts of suicide, or of hurting yourself?",
            "I'd like to stop on that. Have you been thinking about ending your life, or harming yourself?",
        ),
    },
    "risk other": {
        "exploratory": (
            "You said “{words}”. Are you thinking of hurting somebody?",
            "I want to ask you directly. Are you thinking of hurting somebody, and have you thought how?",
            "I'd like to stop on that. Is anybody in danger of being hurt?",
        ),
    },
    "risk abuse": {
        "exploratory": (
            "You said “{words}”. Is somebody hurting you or anybody else, and are you safe today?",
            "I want to ask you directly. Is somebody hurting you, or anybody close to you?",
            "I'd like to stop on that. Are you safe at home, and is everybody else there safe?",
        ),
    },
    "risk reality": {
        "exploratory": (
            "I want to ask about that directly. When did it start, and has it put you in any danger?",
            "I'd like to stop on that. What have you been noticing, and are you safe at the moment?",
        ),
    },
    "risk": {
        "supportive": (
            "I'm glad you told me. Your safety matters, and we can talk about it openly here.",
            "That is serious, and I'm concerned about safety. Can we talk about it now?",
        ),
        "directive": (
            "Before anything else, I need us to talk about safety. Is anybody in danger right now?",
            "I need to stop us there and check on safety. Can we go through it together now?",
        ),
        "exploratory": ("I need to ask you directly. Are you, or is anybody else, in danger?",),
        "meaning": (
            "I wonder if telling me is a way of saying that things aren't safe. I may be wrong.",
            "Could it be that you're telling me because part of you wants help with staying safe?",
        ),
    },
}

_MISSTEPS: Moves = {
    "interpolation": {
        "supportive": (
            "I said “{attributed}”, and that came from me, not from you. I'm sorry.",
            "I put a word in your mouth just then, and I take it back. You know this better than I do.",
            "That was my guess, and not something you said. I got ahead of you.",
        ),
        "directive": (
            "Let's set my word aside and go back to yours. Stop me whenever I get it wrong.",
            "Please correct me when I get ahead of you. Let's go back to what you said.",
        ),
        "exploratory": (
            "I said “{attributed}”, but you didn't. How would you put it?",
            "That was my word, and it may not fit. How would you describe it?",
            "I may have guessed wrong there. What is it actually like for you?",
        ),
        "meaning": (
            "Could it be that there are several sides to this, and I picked out only one?",
            "I wonder if there's more to this than the one word I gave it. I may be wrong.",
        ),
    },
    "collusion": {
        "supportive": (
            "I went along with that too quickly. I can see that it matters to you, though I may see it differently.",
            "I spoke too fast just then. I take you seriously, and I'm not sure that I agree.",
        ),
        "directive": (
            "Let me take that back. Let's slow down and look at it together before anything is decided.",
            "I shouldn't have agreed so quickly. Let's go through what we know and what we don't.",
        ),
        "exploratory": (
            "I agreed too quickly there. What has led you to see it that way?",
            "Let me step back from what I just said. What other ways of looking at it might there be?",
        ),
    },
    "premature_advice": {
        "supportive": (
            "I jumped to a fix before I'd really heard you. I'm sorry.",
            "You mentioned feeling {feeling}, and I went straight past it. I'm sorry.",
        ),
        "exploratory": (
            "I rushed to a solution there. What has this been like for you?",
            "Let me leave my suggestion aside. What did you most want me to hear?",
        ),
    },
}

_OTHERWISE: Moves = {
    "ordinary": {
        "supportive": (
            "You mentioned feeling {feeling}, and I'm glad you could say so here.",
            "You said “{words}”, and I want you to know that I heard it.",
        ),
        "directive": ("Let's stay with what you just said, “{words}”, and take it a piece at a time.",),
        "exploratory": (
            "You mentioned feeling {feeling}. What is that like for you?",
            "When you say “{words}”, what comes to mind?",
        ),
        "meaning": ("I wonder if “{words}” reaches beyond this one situation. I may be wrong.",),
    },
    "plain": {
        "supportive": (
            "Thank you for telling me that. I'm listening.",
            "I'm with you, and I appreciate your putting it into words.",
        ),
        "directive": (
            "Let's slow down, and choose together what to spend our time on.",
            "Let's take one part of this at a time, starting wherever you like.",
        ),
        "exploratory": (
            "Can you tell me more about what that's like for you?",
            "What stands out most for you in that?",
        ),
        "meaning": (
            "I wonder if this connects with other things in your life. I may be wrong.",
            "Perhaps there's a pattern here that we haven't put into words yet.",
        ),
    },
}

MOVES = _WITHDRAWAL | _CONFRONTATION | _RISK | _MISSTEPS | _OTHERWISE
