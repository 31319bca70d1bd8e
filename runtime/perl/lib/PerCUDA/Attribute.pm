package PerCUDA::Attribute;

# The :Kernel attribute. It only marks the sub; compiling waits for the first call.

use v5.36;

use PerCUDA::Support qw(glob_named);

my %handler_of;    # Ours, by package.

sub is_installed ($package) { return exists $handler_of{$package} }

sub install ($package) {
    my $glob     = glob_named("${package}::MODIFY_CODE_ATTRIBUTES");
    my $existing = *{$glob}{CODE};
    return if $existing && $handler_of{$package} && $existing == $handler_of{$package};

    undef *{$glob};
    *{$glob} = $handler_of{$package} = sub {
        my ($owner, $code, @attributes) = @_;
        my @others = grep { !mark($owner, $code, $_) } @attributes;
        my $next   = @others && ($existing // inherited_handler($package)) or return @others;

        # A handler may ask `caller` where the sub is.
        @_ = ($owner, $code, @others);
        goto &$next;
    };
    return;
}

sub mark ($package, $code, $attribute) {
    my ($options) = $attribute =~ /\A Kernel (?: [(] (.*) [)] )? \z/sx or return 0;
    PerCUDA::Glue::define($code,
        { package => $package, attribute => $attribute, options => $options // q{} });
    return 1;
}

sub inherited_handler ($package) {
    require mro;
    my (undef, @ancestors) = mro::get_linear_isa($package)->@*;
    my ($handler) = grep { defined } map { $_->can('MODIFY_CODE_ATTRIBUTES') } @ancestors, 'UNIVERSAL';
    return $handler;
}

1;
