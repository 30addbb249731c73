import pytest
from django.contrib.auth.models import Permission, User


@pytest.fixture
def staff_with():
    def create(*permissions):
        staff = User.objects.create_user("staff", is_staff=True)
        staff.user_permissions.set(Permission.objects.filter(codename__in=permissions))
        return staff

    return create
