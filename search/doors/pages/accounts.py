"""Signing in, and changing a password."""

from django import forms
from django.contrib.auth.forms import AuthenticationForm, UsernameField
from django.contrib.auth.views import LoginView, PasswordChangeView
from django.contrib.messages.views import SuccessMessageMixin
from django.urls import reverse_lazy


class SignInForm(AuthenticationForm):
    username = UsernameField(label="User name", widget=forms.TextInput({"autofocus": True}))


class SignIn(LoginView):
    template_name = "pages/sign_in.html"
    authentication_form = SignInForm


class PasswordChange(SuccessMessageMixin, PasswordChangeView):  # type: ignore[type-arg]
    template_name = "pages/password.html"
    success_url = reverse_lazy("settings")
    success_message = "Your password is changed. Other sign-ins and older tokens have ended."
